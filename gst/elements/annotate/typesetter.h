// Lines of text as pictures, set by Pango.
#pragma once

#include <string>

#include "base/render/source_frame.h"

using PangoContext = struct _PangoContext;

namespace cudaops::annotate {

struct TypeStyle {
  int size;  ///< In rows.
  double pixel_aspect;
  int widest;  ///< A longer line ends in an ellipsis.

  bool operator==(const TypeStyle&) const = default;
};

class Typesetter {
 public:
  /// Premultiplied BGRA: black or white on clear, with a margin. Any bytes are taken as text.
  std::shared_ptr<const SourceFrame> set(const std::string& words, const TypeStyle& style,
                                         bool is_white);

 private:
  ObjectRef<PangoContext> context_;  ///< Made when it is first needed, as it reads the fonts.
};

}  // namespace cudaops::annotate
