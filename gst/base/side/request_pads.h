// An element's request pads: their names and number, and what the main stream tells them.
#pragma once

#include <vector>

#include "base/side/side_pad.h"

namespace cudaops {

class RequestPads {
 public:
  explicit RequestPads(GstElement* element) : element_(element) {}

  /// Null, with a warning, for a name that is taken or malformed, or for one pad too many.
  GstPad* request(GstPadTemplate* pad_template, const char* name);
  void release(GstPad* pad);

  /// The element's pads, and those that are remembered.
  Pads all();

  /// The pads that have been released since the last call, while the element was running.
  Pads take_released();

  template <typename Change>
  void update_main_state(Change change) {
    const std::scoped_lock lock(mutex_);
    change(main_);
    for (const Entry& entry : entries_) input_of(entry.pad.get()).set_main_state(main_);
  }

 private:
  struct Entry {
    ObjectRef<GstPad> pad;
    /// gst-launch requests a pad that it will link late, sets its properties and releases it.
    /// Such a pad is kept, waited for, and handed out again.
    bool remembered = false;
  };

  std::string choose_name(GstPadTemplate* pad_template, const char* name);
  std::vector<Entry>::iterator find(std::string_view name);
  ObjectRef<GstPad> take_pad(GstPadTemplate* pad_template, const char* name);

  GstElement* element_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  Pads released_;
  MainState main_;
};

/// The n of a pad named "layer_n"; nothing for any other name.
std::optional<unsigned> pad_number(std::string_view name);

}  // namespace cudaops
