//! Mailboxes, and the shortcuts of Windows.

use super::Subject;

fn message(body: &str) -> String {
    format!("From a@example.org Thu Jan  1 00:00:01 2026\nContent-Type: text/html\n\n{body}\n\n")
}

#[test]
fn each_message_is_a_member() {
    let long = format!("{}From <a href=c>", " ".repeat(1 << 16));
    let mailbox =
        [message("<a href='a/\n>From x'>"), message("\n\n<a href='b/\n>>From x'>"), message(&long)]
            .concat();
    for bytes in [
        mailbox.clone(),
        mailbox.replace('\n', "\r\n"),
        format!("\u{feff}\n{}", mailbox.trim_end()),
    ] {
        let subject = Subject::sealed("a.mbox", bytes);
        assert_eq!(
            subject.lines(),
            [
                "message-1!/part-1: a/\nFrom x -> thismessage:/a/From%20x (default)",
                "message-2!/part-1: b/\n>From x -> thismessage:/b/%3EFrom%20x (default)",
                "message-3!/part-1: c -> thismessage:/c (default)",
            ]
        );
        assert_eq!(subject.unread(), [""; 0]);
    }
}

#[test]
fn a_sentence_that_starts_with_from_ends_no_message() {
    let subject = Subject::sealed("a.mbox", message("\nFrom here on\nNote: <a href=a>"));
    assert_eq!(subject.lines(), ["message-1!/part-1: a -> thismessage:/a (default)"]);
}

#[test]
fn a_damaged_message_is_unread_and_the_next_is_read() {
    let subject = Subject::sealed("a.mbox", format!("From a\nnoise\n\n{}", message("<a href=a>")));
    assert_eq!(subject.unread(), ["message-1: it does not start with the header of a message"]);
    assert_eq!(subject.lines().len(), 1);
    let unread = Subject::sealed("a.mbox", format!("noise\n{}", message(""))).unread();
    assert_eq!(unread, ["a.mbox: it does not start with the `From ` line of a mailbox"]);
    assert_eq!(Subject::sealed("a.mbox", "").unread(), [""; 0]);
}

#[test]
fn a_shortcut_has_its_address_and_its_icon() {
    let shortcut = "[DEFAULT]\r\nURL=other\r\n[internetshortcut]\r\nurl = https://a.example/?a=b\r\n\
        IconFile=C:\\a.ico\r\nIconFile=%SystemRoot%\\a.dll\r\n[InternetShortcut.W]\r\nURL=https://a.example/+AOk-\r\n";
    let utf16 = [0xfeff].into_iter().chain(shortcut.encode_utf16()).flat_map(u16::to_le_bytes);
    for bytes in [shortcut.as_bytes().to_vec(), utf16.collect()] {
        assert_eq!(
            Subject::sealed("a.url", bytes).lines(),
            [
                r"a.url: file:///C:\a.ico -> file:///C:/a.ico (retrieval)",
                "a.url: https://a.example/?a=b -> https://a.example/?a=b (retrieval)",
                "a.url: https://a.example/é -> https://a.example/%C3%A9 (retrieval)",
            ]
        );
    }
    let unread = Subject::sealed("a.url", "https://a.example/").unread();
    assert_eq!(unread, ["a.url: it has no `URL` under `[InternetShortcut]`"]);
}
