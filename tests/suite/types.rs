//! Every type survives every verb and every file.
