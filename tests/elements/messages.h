// What an element has posted.
#pragma once

#include <string>
#include <vector>

#include "support/refs.h"

namespace test {

/// The structure of an element message, or of a meta.
class Figures {
 public:
  explicit Figures(const GstStructure* structure) : structure_(gst_structure_copy(structure)) {}

  /// A double, an int or a uint64.
  double operator[](const char* field) const;
  std::string words(const char* field) const {
    return gst_structure_get_string(structure_.get(), field);
  }
  std::string name() const { return gst_structure_get_name(structure_.get()); }
  std::vector<double> array(const char* field) const;
  bool has(const char* field) const { return gst_structure_has_field(structure_.get(), field); }

 private:
  cudaops::StructurePtr structure_;
};

struct Messages {
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  std::vector<Figures> figures;
  bool ended = false;

  void add(GstMessage* message);
  void collect(GstBus* bus);
  /// Fails unless the first error says `part`.
  void expect_error(const std::string& part) const;
  /// Fails unless there is just one warning, which says `part`.
  void expect_warning(const std::string& part) const;
};

}  // namespace test
