// A file's cover picture may be a frame of it, from before anything was hidden.
#pragma once

#include "support/refs.h"

namespace cudaops {

/// The same event, but for any cover art, previews and attachments in its tags.
EventRef without_pictures(EventRef event);

}  // namespace cudaops
