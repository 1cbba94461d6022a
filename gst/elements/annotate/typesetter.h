// Lines of text as pictures, set by Pango.
#pragma once

#include <string>

#include "base/render/source_frame.h"

using PangoContext = struct _PangoContext;

namespace cudaops::annotate {

class Typesetter {
 public:
  /// Premultiplied BGRA: black or white on clear, with a margin. Any bytes are taken as text.
  /// `rows` is the size of the type. A line longer than `widest` ends in an ellipsis.
  std::shared_ptr<const SourceFrame> set(const std::string& words, int rows, double pixel_aspect,
                                         int widest, bool is_white);

 private:
  ObjectRef<PangoContext> context_;  ///< Made when it is first needed, as it reads the fonts.
};

}  // namespace cudaops::annotate
