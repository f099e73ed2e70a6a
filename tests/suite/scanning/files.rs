//! Reading files a batch at a time.
