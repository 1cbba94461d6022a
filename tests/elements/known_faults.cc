// Cases that miss their bound. Meson expects this suite to fail, and says so once it does not.
#include "elements/scenes.h"

namespace test {
namespace {

// Straight colour is then hundreds of times white, and chroma a difference of two such floats.
TEST(premultiplied_light_above_its_alpha_keeps_the_chroma_of_nearly_clear_video) {
  Random random(0);
  Picture main = noise_in(random, "A444_10LE", 128, 64, "");
  for (int i = 0; i < main.width() * main.height(); ++i)
    main.set_code(3, i % main.width(), i / main.width(), 1);
  reference::Layer light{Picture("RGBA", 128, 64).fill({255, 255, 255, 1})};
  light.mode = "premultiplied";
  check_composite(random, main, {light}, {});
}

}  // namespace
}  // namespace test
