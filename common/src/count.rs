//! Numbers as messages print them.

use std::fmt;

/// A number that prints with commas between its thousands.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub u64);

impl Count {
    /// The number and a noun that forms its plural with `s`: `1 file`, `1,063 files`.
    pub fn of(number: impl TryInto<u64>, noun: &str) -> String {
        let number = number.try_into().unwrap_or(u64::MAX);
        format!("{} {noun}{}", Self(number), if number == 1 { "" } else { "s" })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => write!(f, "{}", self.0),
            number => write!(f, "{},{:03}", Self(number / 1000), number % 1000),
        }
    }
}
