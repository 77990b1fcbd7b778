//! `refseal resolve` and `refseal check`.

mod check;
mod command;
mod specification;
mod spreadsheets;
mod workbooks;
