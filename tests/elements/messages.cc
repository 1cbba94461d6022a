#include "elements/messages.h"

#include "support/test.h"

namespace test {

double Figures::operator[](const char* field) const {
  const GValue* value = gst_structure_get_value(structure_.get(), field);
  EXPECT(value != nullptr, "no field ", field);
  if (G_VALUE_HOLDS_INT(value)) return g_value_get_int(value);
  return G_VALUE_HOLDS_DOUBLE(value) ? g_value_get_double(value)
                                     : static_cast<double>(g_value_get_uint64(value));
}

std::vector<double> Figures::array(const char* field) const {
  EXPECT(has(field), "no field ", field);
  const auto* values = static_cast<const GValueArray*>(
      g_value_get_boxed(gst_structure_get_value(structure_.get(), field)));
  std::vector<double> result(values->n_values);
  for (guint i = 0; i < values->n_values; ++i) result[i] = g_value_get_double(&values->values[i]);
  return result;
}

void Messages::add(GstMessage* message) {
  const auto text_of = [&](auto parse) {
    GError* error = nullptr;
    parse(message, &error, nullptr);
    std::string what = error->message;
    g_error_free(error);
    return what;
  };
  const GstMessageType type = GST_MESSAGE_TYPE(message);
  if (type == GST_MESSAGE_ERROR) errors.push_back(text_of(gst_message_parse_error));
  if (type == GST_MESSAGE_WARNING) warnings.push_back(text_of(gst_message_parse_warning));
  if (type == GST_MESSAGE_ELEMENT) figures.emplace_back(gst_message_get_structure(message));
  ended |= type == GST_MESSAGE_EOS;
  gst_message_unref(message);
}

void Messages::collect(GstBus* bus) {
  while (GstMessage* message = gst_bus_pop(bus)) add(message);
}

void Messages::expect_error(const std::string& part) const {
  EXPECT(!errors.empty() && errors[0].find(part) != std::string::npos, "wanted \"", part,
         "\" among ", errors);
}

void Messages::expect_warning(const std::string& part) const {
  EXPECT(warnings.size() == 1 && warnings[0].find(part) != std::string::npos, "wanted \"", part,
         "\" alone, not ", warnings);
}

}  // namespace test
