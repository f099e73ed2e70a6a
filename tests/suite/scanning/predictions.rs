//! Predicting and scoring scanned tables, and saving their models.
