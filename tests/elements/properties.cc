// A value outside a property's range leaves the one that it had, however it is given.
#include <span>

#include "elements/rig.h"

namespace test {
namespace {

/// Values of the property's type that lie outside its range.
std::vector<std::string> beyond(GParamSpec* spec) {
  std::vector<std::string> values;
  const auto add_for = [&]<typename T>(T least, T most) {
    if (least > std::numeric_limits<T>::lowest()) values.push_back(text(least - 1));
    if (most < std::numeric_limits<T>::max()) values.push_back(text(most + 1));
  };
  if (G_IS_PARAM_SPEC_INT(spec))
    add_for(G_PARAM_SPEC_INT(spec)->minimum, G_PARAM_SPEC_INT(spec)->maximum);
  if (G_IS_PARAM_SPEC_UINT(spec))
    add_for(G_PARAM_SPEC_UINT(spec)->minimum, G_PARAM_SPEC_UINT(spec)->maximum);
  if (G_IS_PARAM_SPEC_UINT64(spec))
    add_for(G_PARAM_SPEC_UINT64(spec)->minimum, G_PARAM_SPEC_UINT64(spec)->maximum);
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    add_for(G_PARAM_SPEC_DOUBLE(spec)->minimum, G_PARAM_SPEC_DOUBLE(spec)->maximum);
    values.insert(values.end(), {"nan", "inf"});
  }
  return values;
}

/// Makes an object with that one property, as gst-launch does. Returns how many were tried.
int expect_defaults_to_stay(GType type) {
  const std::unique_ptr<void, decltype(&g_type_class_unref)> klass(g_type_class_ref(type),
                                                                   g_type_class_unref);
  guint count = 0;
  GParamSpec** specs = g_object_class_list_properties(G_OBJECT_CLASS(klass.get()), &count);
  int tried = 0;
  for (GParamSpec* spec : std::span(specs, count)) {
    if ((spec->flags & G_PARAM_WRITABLE) == 0) continue;
    for (const std::string& words : beyond(spec)) {
      GValue value = G_VALUE_INIT;
      EXPECT(gst_value_deserialize(g_value_init(&value, spec->value_type), words.c_str()), words);
      // GLib's complaint is a warning or a critical, by its version.
      _gst_check_expecting_log = TRUE;
      const GLogLevelFlags fatal = g_log_set_always_fatal(G_LOG_LEVEL_ERROR);
      GObject* made = g_object_new_with_properties(type, 1, &spec->name, &value);
      g_log_set_always_fatal(fatal);
      _gst_check_expecting_log = FALSE;
      const ObjectRef<GObject> object(G_OBJECT(gst_object_ref_sink(made)));
      g_object_get_property(object.get(), spec->name, &value);
      EXPECT(g_param_value_defaults(spec, &value), g_type_name(type), " ", spec->name, "=", words);
      ++tried;
    }
  }
  g_free(specs);
  return tried;
}

TEST(every_ranged_property_of_every_element_and_pad_keeps_its_default) {
  for (const std::string& description : every_element()) {
    Rig rig(description);
    EXPECT(expect_defaults_to_stay(G_OBJECT_TYPE(rig.element())) >= 3);
    for (const char* name : {"mask", "layer_%u"}) {
      if (GstPadTemplate* pads = gst_element_get_pad_template(rig.element(), name)) {
        expect_defaults_to_stay(GST_PAD_TEMPLATE_GTYPE(pads));
      }
    }
  }
}

}  // namespace
}  // namespace test
