"""From a corpus's sources to a prepared folder: check, align and store each recording, then write the manifests."""
