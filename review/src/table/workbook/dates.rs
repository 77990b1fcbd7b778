//! Excel stores a date as a number of days, which would say nothing to a reader of the log. Only the
//! cell's style shows that it is one (ECMA-376 part 1, §18.8.30 and §18.17.4).

use std::collections::HashMap;

use jiff::SignedDuration;
use jiff::civil::date;

use super::parts::{Parts, XmlStep};
use crate::table::TableFault;

const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub(super) struct DateStyles {
    /// For each style, whether it shows a date or a time of day.
    is_date: Vec<bool>,
    from_1904: bool,
}

impl DateStyles {
    pub(super) fn read(
        parts: &Parts,
        path: Option<&str>,
        from_1904: bool,
    ) -> Result<Self, TableFault> {
        let mut styles = Self { is_date: Vec::new(), from_1904 };
        let Some(path) = path else { return Ok(styles) };
        let (mut own_formats, mut is_in_cell_styles) = (HashMap::new(), false);
        parts.read(path, |markup| {
            match markup {
                XmlStep::Start("numFmt", tag) => {
                    let code = tag.get("formatCode")?.unwrap_or_default();
                    let id = tag.number("numFmtId")?.and_then(|id| u16::try_from(id).ok());
                    own_formats.extend(id.map(|id| (id, is_date_format(&code))));
                }
                XmlStep::Start("cellXfs", _) => is_in_cell_styles = true,
                XmlStep::End("cellXfs") => is_in_cell_styles = false,
                XmlStep::Start("xf", tag) if is_in_cell_styles => {
                    let id = tag.number("numFmtId")?.and_then(|id| id.try_into().ok()).unwrap_or(0);
                    let is_built_in = matches!(id, 14..=22 | 27..=36 | 45 | 47 | 50..=58);
                    styles.is_date.push(*own_formats.get(&id).unwrap_or(&is_built_in));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(styles)
    }

    /// The text of a number in a cell of this style.
    pub(super) fn show(&self, number: f64, style: u64) -> String {
        let is_date = self.is_date.get(style as usize) == Some(&true);
        is_date.then(|| self.as_date(number)).flatten().unwrap_or_else(|| number.to_string())
    }

    fn as_date(&self, days: f64) -> Option<String> {
        let day_zero = match self.from_1904 {
            true => date(1904, 1, 1),
            // Excel counts a 29 February 1900, as day 60.
            false if days < 60.0 => date(1899, 12, 31),
            false => date(1899, 12, 30),
        };
        let seconds = SignedDuration::try_from_secs_f64((days * SECONDS_IN_A_DAY).round()).ok()?;
        let moment = day_zero.at(0, 0, 0, 0).checked_add(seconds).ok()?;
        match days {
            ..0.0 => None,
            ..1.0 => Some(moment.time().to_string()),
            _ if moment == moment.start_of_day() => Some(moment.date().to_string()),
            _ => Some(moment.to_string()),
        }
    }
}

/// Whether a format has a letter for a part of a date, outside literal text and brackets.
fn is_date_format(code: &str) -> bool {
    let mut characters = code.chars().map(|character| character.to_ascii_lowercase());
    while let Some(character) = characters.next() {
        match character {
            'd' | 'm' | 'y' | 'h' | 's' => return true,
            ';' => break,
            '\\' | '_' | '*' => _ = characters.next(),
            '"' => _ = characters.find(|&next| next == '"'),
            '[' => {
                // `[h]:mm` is a duration, and `[Red]` a colour.
                let inside: String = characters.by_ref().take_while(|&next| next != ']').collect();
                if inside.chars().all(|letter| matches!(letter, 'h' | 'm' | 's')) {
                    break;
                }
            }
            _ => {}
        }
    }
    false
}
