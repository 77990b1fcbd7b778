//! MHTML and mail (RFC 2557): each part takes its base from the nearest header that gives one.
//!
//! mail-parser decodes values and transfer encodings. Its message parser builds every part at once
//! with no bound, and turns text into UTF-8 before its own declaration can be read, so the parts are
//! split here, one at a time.

use std::io::Read;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::parsers::MessageStream;
use refseal_core::{Base, BaseSource, Components, Rules};

use crate::ReadError;
use crate::archive::CUT_SHORT;
use crate::container::header::{self, MessageHeader, Structured};
use crate::container::limits::{BUFFERED_BYTES, MEMBERS, MULTIPART_DEPTH};
use crate::container::{Budget, Container, ContainerMember, FormatReader, Hashed, MemberNames};

/// RFC 2557 §5 (e).
pub(super) const THIS_MESSAGE: &str = "thismessage:/";

pub(super) fn read(container: &mut Container, content: &mut dyn Read) -> Result<(), ReadError> {
    let (message, budget) = (container.own, container.budget);
    let bytes = &budget.buffer(content, message.size, BUFFERED_BYTES)?.bytes;
    // A message inside another inherits its base, and a captured one has its address (§5 (c), (d)).
    let inherited = Base::located(message.base, message.source, Rules::Whatwg).ok();
    let base = inherited.filter(|_| container.is_nested).unwrap_or_else(|| {
        Base::located(THIS_MESSAGE, BaseSource::Default, Rules::Whatwg).expect("it is absolute")
    });
    let mut body = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    let header = MessageHeader::read(&mut body)?;
    let known = ["Content-Type", "MIME-Version", "From", "To", "Date", "Subject", "Received"];
    if !known.iter().any(|name| header.all(name).next().is_some()) {
        return Err(ReadError::damaged("it does not start with the header of a message"));
    }
    if !header.is_whole {
        return Err(ReadError::damaged(CUT_SHORT));
    }
    let outer_page = container.latest_page.take();
    let mut message = MimeMessage { container, names: MemberNames::default(), parts: 0 };
    let read = message.entity(&header, body, Enclosing { base: &base, depth: 0, is_digest: false });
    container.latest_page.replace(outer_page);
    read
}

struct MimeMessage<'c, 'a> {
    container: &'c mut Container<'a>,
    names: MemberNames,
    parts: u64,
}

#[derive(Clone, Copy)]
struct Enclosing<'a> {
    base: &'a Base,
    depth: u32,
    is_digest: bool,
}

impl MimeMessage<'_, '_> {
    fn entity(
        &mut self,
        header: &MessageHeader,
        body: &[u8],
        enclosing: Enclosing,
    ) -> Result<(), ReadError> {
        let (base, address) = place(header, enclosing.base, self.container.budget)?;
        let media_type = header.structured("Content-Type");
        let essence = media_type.essence();
        if !essence.starts_with("multipart/") {
            let reader =
                self.container.own.reader.filter(|_| essence.is_empty() && enclosing.is_digest);
            return self.part(header, body, &media_type, reader, (base, address));
        }
        let depth = enclosing.depth + 1;
        MULTIPART_DEPTH.check(depth)?;
        let boundary = media_type.parameter("boundary").filter(|boundary| !boundary.is_empty());
        let boundary =
            boundary.ok_or_else(|| ReadError::damaged("a multipart in it has no boundary"))?;
        // Counting is far quicker than reading, so too many parts are refused first.
        let mut parts = self.parts;
        let count = |_: &[u8]| {
            parts += 1;
            Ok(MEMBERS.check(parts)?)
        };
        if let Err(past @ ReadError::Limit(_)) = for_each_part(body, boundary, count) {
            return Err(past);
        }
        let inner = Enclosing { base: &base, depth, is_digest: essence == "multipart/digest" };
        for_each_part(body, boundary, |mut part| {
            let header = MessageHeader::read(&mut part)?;
            self.entity(&header, part, inner)
        })
    }

    fn part(
        &mut self,
        header: &MessageHeader,
        body: &[u8],
        media_type: &Structured,
        default_reader: Option<FormatReader>,
        (base, address): (Base, Option<Base>),
    ) -> Result<(), ReadError> {
        self.parts += 1;
        let address = address.as_ref().map(Base::uri);
        let content_id =
            header.get("Content-ID").map(|id| format!("cid:{}", header::unwrapped(&id)));
        let disposition = header.structured("Content-Disposition");
        let file_name = disposition.parameter("filename").or(media_type.parameter("name"));
        let numbered = format!("part-{}", self.parts);
        let name = address.or(file_name).or(content_id.as_deref()).filter(|name| !name.is_empty());
        let name = self.names.unique(name.unwrap_or(&numbered));
        // Mailers mislabel attachments, and whoever saves one opens it by its name.
        let formats = self.container.formats;
        let by_type = formats.by_header(media_type, file_name.or(address.map(header::path_in)));
        let reader = default_reader.or(by_type).or_else(|| formats.by_path(file_name?));

        // Chromium moves each `<style>` into a part of its own, after the page that contained it, and
        // resolves it against that page's base.
        let is_style = address.is_some_and(|address| address.starts_with("cid:css-"));
        let base = self.container.latest_page.borrow().clone().filter(|_| is_style).unwrap_or(base);
        let member = ContainerMember {
            address,
            content_id: content_id.as_deref(),
            charset: media_type.charset(),
            ..ContainerMember::new(&name, reader, base.uri(), base.source())
        };
        let decoded = match decode(header, body) {
            Ok(decoded) => decoded.map(|bytes| self.container.budget.keep(bytes)).transpose()?,
            Err(why) => {
                return self.container.members.add_unread(
                    &member,
                    Hashed::new(body).finish()?.0,
                    &why,
                );
            }
        };
        let mut content = decoded.as_ref().map_or(body, |decoded| &decoded.bytes);
        self.container
            .members
            .add(&ContainerMember { size: Some(content.len() as u64), ..member }, &mut content)
    }
}

/// The base that applies under `header`, and the address that it states.
fn place(
    header: &MessageHeader,
    enclosing: &Base,
    budget: &Budget,
) -> Result<(Base, Option<Base>), ReadError> {
    let [content_base, old_base, location] = ["Content-Base", "Base", "Content-Location"]
        .map(|name| header.all(name).next().and_then(uri));
    for text in [&content_base, &old_base, &location].into_iter().flatten() {
        budget.spend_on_url(text)?;
    }
    // Every part resolves against the enclosing base, or copies it.
    budget.spend(enclosing.uri().len())?;
    let resolve = |text: &Option<String>, base: &Base| {
        Some(base.embedded(text.as_ref()?).ok()?.with_source(BaseSource::Encapsulating))
    };
    // A `cid:` or `urn:` has no path that a relative reference could be merged with.
    let is_usable = |base: &Base| base.resolve("file").is_ok();
    // RFC 2110 §4 puts `Content-Base` before `Content-Location`, which it is the base of.
    let stated = resolve(&content_base.or(old_base), enclosing).filter(is_usable);
    let address = resolve(&location, stated.as_ref().unwrap_or(enclosing));
    // A relative `Content-Location` names its part, but is no base (RFC 2557 §5 (b)).
    let is_absolute = location.is_some_and(|text| Components::split(&text).scheme.is_some());
    let located = address.clone().filter(|address| is_absolute && is_usable(address));
    Ok((stated.or(located).unwrap_or_else(|| enclosing.clone()), address))
}

/// The URI in a header, out of its encoded words, comments and RFC 1808's `<URL:…>`.
fn uri(value: &[u8]) -> Option<String> {
    let mut text = header::text(value);
    if text.contains("=?") {
        let line = format!("{text}\n");
        text = MessageStream::new(line.as_bytes()).parse_unstructured().as_text()?.to_owned();
    }
    let after_comment = text.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    let text = after_comment.map_or(&*text, |(_, rest)| rest);
    let before_comment = text.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    let text = header::unwrapped(before_comment.map_or(text, |(rest, _)| rest).trim());
    let text = match text.split_at_checked(4) {
        Some((label, rest)) if label.eq_ignore_ascii_case("URL:") => rest.replace(' ', ""),
        _ => text.to_owned(),
    };
    (!text.is_empty()).then_some(text)
}

/// The body without its transfer encoding, if it has one.
fn decode(header: &MessageHeader, body: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let encoding = header.get("Content-Transfer-Encoding").unwrap_or_default().to_ascii_lowercase();
    match header::unwrapped(encoding.split(['(', ';']).next().unwrap_or_default().trim()) {
        "" | "7bit" | "8bit" | "binary" => Ok(None),
        "base64" => {
            base64_decode(body).map(Some).ok_or_else(|| ReadError::damaged("its base64 is damaged"))
        }
        "quoted-printable" => match MessageStream::new(body).decode_quoted_printable_mime(b"") {
            (usize::MAX, _) => Err(ReadError::damaged("its quoted-printable is damaged")),
            (_, decoded) => Ok(Some(decoded.into_owned())),
        },
        _ => Err(ReadError::Unsupported("its transfer encoding is unknown".into())),
    }
}

/// Calls `each` with what lies between delimiter lines (RFC 2046 §5.1.1), up to the closing one.
fn for_each_part(
    body: &[u8],
    boundary: &str,
    mut each: impl FnMut(&[u8]) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (delimiter, mut start) = (format!("--{boundary}"), None);
    for at in
        memchr::memmem::find_iter(body, &delimiter).filter(|&at| at == 0 || body[at - 1] == b'\n')
    {
        let rest = &body[at + delimiter.len()..];
        let line = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)];
        let closes = match line.trim_ascii_end() {
            b"" => false,
            b"--" => true,
            _ => continue,
        };
        if let Some(part) = start.and_then(|start| body.get(start..at)) {
            // The line break before a delimiter belongs to the delimiter.
            let part = part.strip_suffix(b"\n").unwrap_or(part);
            each(part.strip_suffix(b"\r").unwrap_or(part))?;
        }
        if closes {
            return Ok(());
        }
        start = Some(at + delimiter.len() + line.len());
    }
    Err(ReadError::damaged(CUT_SHORT))
}
