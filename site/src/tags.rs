//! The few tags of an HTML page on which the effect of a header depends.

use std::cell::RefCell;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};

/// Elements of `<head>` that put no condition on the links that follow them.
const IN_HEAD: [&str; 9] =
    ["html", "head", "meta", "base", "link", "title", "style", "script", "noscript"];

/// Attributes that have no part in whether a stylesheet is applied.
const NEUTRAL: [&str; 8] =
    ["href", "as", "class", "crossorigin", "fetchpriority", "id", "nonce", "referrerpolicy"];

/// What a page's tags say.
#[derive(Default)]
pub(crate) struct PageTags {
    /// The `href` of each stylesheet in its head that is applied always, and with any content.
    pub styles: Vec<String>,
    pub import_maps: Vec<InlineScript>,
    /// Whether a frame is written into it, which has the page's policy and may have maps of its own.
    pub has_inline_frame: bool,
    is_past_head: bool,
    is_in_map: bool,
}

/// A script, with what a policy can allow it by.
pub(crate) struct InlineScript {
    pub text: String,
    pub nonce: Option<String>,
}

impl PageTags {
    pub(crate) fn of(page: &[u8]) -> Self {
        let (tokenizer, input) =
            (Tokenizer::new(TagSink::default(), Default::default()), BufferQueue::default());
        input.push_back((*String::from_utf8_lossy(page)).into());
        let _ = tokenizer.feed(&input);
        tokenizer.sink.0.take()
    }

    fn start(&mut self, tag: &Tag) {
        let value = |name: &str| {
            tag.attrs
                .iter()
                .find(|found| *found.name.local == *name)
                .map(|found| found.value.to_string())
        };
        let is = |name: &str, word: &str| {
            value(name).is_some_and(|found| found.trim().eq_ignore_ascii_case(word))
        };
        self.is_past_head |= !IN_HEAD.contains(&&*tag.name);
        self.has_inline_frame |= value("srcdoc").is_some();
        if &*tag.name == "script" && is("type", "importmap") {
            self.import_maps.push(InlineScript { text: String::new(), nonce: value("nonce") });
            self.is_in_map = true;
        }
        let is_neutral = |name: &str| match name {
            "rel" => true,
            "media" => is("media", "all"),
            "type" => is("type", "text/css"),
            _ => NEUTRAL.contains(&name) || name.starts_with("data-"),
        };
        let is_stylesheet = &*tag.name == "link" && is("rel", "stylesheet");
        if is_stylesheet
            && !self.is_past_head
            && tag.attrs.iter().all(|found| is_neutral(&found.name.local))
        {
            self.styles.extend(value("href"));
        }
    }
}

#[derive(Default)]
struct TagSink(RefCell<PageTags>);

impl TokenSink for TagSink {
    type Handle = ();

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
        let tags = &mut *self.0.borrow_mut();
        match token {
            Token::TagToken(tag) if tag.kind == TagKind::StartTag => {
                tags.start(&tag);
                match &*tag.name {
                    "script" => return TokenSinkResult::RawData(RawKind::ScriptData),
                    "title" | "textarea" => return TokenSinkResult::RawData(RawKind::Rcdata),
                    "style" | "noscript" => return TokenSinkResult::RawData(RawKind::Rawtext),
                    _ => {}
                }
            }
            Token::TagToken(_) => tags.is_in_map = false,
            Token::CharacterTokens(text) if tags.is_in_map => {
                tags.import_maps.last_mut().into_iter().for_each(|map| map.text += &text);
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}
