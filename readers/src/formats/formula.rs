//! The links in a spreadsheet's formulas, which Excel and OpenFormula write alike.

const FUNCTION: &str = "HYPERLINK";

/// The address of each `HYPERLINK()` that states it as text, and that leads out of the document.
pub(super) fn links(formula: &str) -> Vec<String> {
    let (mut links, mut rest) = (Vec::new(), formula);
    while let Some(first) = rest.chars().next() {
        if matches!(first, '"' | '\'') {
            rest = quoted(rest, first).map_or("", |(_, after)| after);
            continue;
        }
        let length = rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let word;
        (word, rest) = rest.split_at(length);
        if word.eq_ignore_ascii_case(FUNCTION) {
            links.extend(
                rest.trim_start().strip_prefix('(').and_then(literal_argument).map(address),
            );
        }
    }
    links.retain(|link| !link.is_empty() && !link.starts_with('#'));
    links
}

/// The other workbooks that a formula takes values from. Excel itself writes a number there, and keeps
/// the name in a relationship.
pub(super) fn workbooks(formula: &str) -> Vec<String> {
    let (mut books, mut rest, mut previous) = (Vec::new(), formula, ' ');
    while let Some(first) = rest.chars().next() {
        let mut after = &rest[first.len_utf8()..];
        if matches!(first, '"' | '\'') {
            let inside;
            (inside, after) = quoted(rest, first).unwrap_or_default();
            let inside = inside.replace("''", "'");
            match (first, after.chars().next()) {
                // OpenFormula §5.8: `['book.ods'#$Sheet1.A1]`.
                ('\'', Some('#')) => books.push(inside),
                ('\'', Some('!')) => books.extend(book_in(&inside)),
                _ => {}
            }
        } else if first == '[' && !is_in_name(previous) && previous != '[' {
            // `[book.xlsx]Sheet1!A1`. After a name, brackets have a column of a table.
            let end =
                after.find(['[', ']', '\'', '"']).filter(|&end| after[end..].starts_with(']'));
            let names_a_sheet =
                |end: &usize| after[end + 1..].trim_start_matches(is_in_name).starts_with('!');
            books.extend(end.filter(names_a_sheet).and_then(|end| book_in(&rest[..end + 2])));
        }
        (rest, previous) = (after, first);
    }
    books.retain(|book| !book.bytes().all(|byte| byte.is_ascii_digit()));
    books
}

/// The file in `folder\[book.xlsx]Sheet1`, or in `book.xlsx` before a name. No sheet has brackets.
fn book_in(place: &str) -> Option<String> {
    let Some((folder, rest)) = place.rsplit_once('[') else {
        let extension = place.rsplit_once('.')?.1.to_ascii_lowercase();
        return matches!(&*extension, "xlsx" | "xlsm" | "xlsb" | "xls").then(|| place.to_owned());
    };
    Some(format!("{folder}{}", rest.split_once(']')?.0))
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

/// The first argument, if it is a string or strings joined by `&`. Excel allows only 255 characters in one.
fn literal_argument(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    loop {
        let (piece, after) = quoted(rest.trim_start(), '"')?;
        text += &piece.replace("\"\"", "\"");
        match after.trim_start().split_at_checked(1)? {
            ("&", after) => rest = after,
            ("," | ";" | ")", _) => return Some(text),
            _ => return None,
        }
    }
}

/// What is between the quotes that `text` starts with, in which a quote is doubled, and what follows.
fn quoted(text: &str, quote: char) -> Option<(&str, &str)> {
    let (inside, mut end) = (text.strip_prefix(quote)?, 0);
    loop {
        end += inside[end..].find(quote)?;
        if !inside[end + 1..].starts_with(quote) {
            return Some((&inside[..end], &inside[end + 1..]));
        }
        end += 2;
    }
}

/// Excel also writes a place in another workbook as `[book.xlsx]Sheet1!A1`.
fn address(argument: String) -> String {
    match argument.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((book, "")) => book.to_owned(),
        Some((book, place)) => format!("{book}#{place}"),
        None => argument,
    }
}
