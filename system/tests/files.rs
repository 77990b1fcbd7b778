//! What must be true of files on every system.

use std::fs;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use refseal_system as system;

fn names(folder: &system::Folder) -> Vec<String> {
    let entries = folder.list_top(".a.").unwrap();
    entries.iter().map(|entry| entry.file_name().into_string().unwrap()).collect()
}

/// Asserts that `wait` returns only once `lock` is dropped.
fn waits_for<T>(lock: T, wait: impl FnOnce() + Send) {
    let is_free = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            wait();
            assert!(is_free.load(Ordering::SeqCst));
        });
        thread::sleep(Duration::from_millis(400));
        is_free.store(true, Ordering::SeqCst);
        drop(lock);
    });
}

#[test]
fn a_file_is_replaced_while_its_old_bytes_are_read_and_a_failure_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, "old").unwrap();
    let old = system::let_go(system::open(&path).unwrap()).unwrap();
    system::replace(&path, |file| file.write_all(b"new")).unwrap();
    system::replace(&path, |_| Err(std::io::Error::other("no"))).unwrap_err();
    let mut bytes = [0; 4];
    assert_eq!((system::read_at(&old, &mut bytes, 1).unwrap(), &bytes[..2]), (2, &b"ld"[..]));
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(names(&system::Folder::new(folder.path()).unwrap()), ["a"]);
}

#[test]
fn a_folder_has_one_lock_which_leaves_no_trace_and_hides_a_partial_file() {
    let scratch = tempfile::tempdir().unwrap();
    let (path, folder) = (scratch.path(), system::Folder::new(scratch.path()).unwrap());
    waits_for(system::lock_folder(path).unwrap(), || drop(system::lock_folder(path).unwrap()));
    let (lock, _spool) = (system::lock_folder(path).unwrap(), system::scratch_for(path).unwrap());
    let partial = system::PartialFile::new(path, ".a.").unwrap();
    waits_for((partial, lock), || assert_eq!(names(&folder), [""; 0]));
    fs::write(path.join(".a.stays"), "").unwrap();
    assert_eq!(names(&folder), [".a.stays"]);
}

#[test]
fn a_writer_blocks_writers_and_new_readers_but_none_that_has_started() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("records");
    let writer = || system::open_locked(&path, true).unwrap();
    waits_for(writer(), || drop(writer()));
    waits_for(writer(), || assert!(system::pause_writers(&path).unwrap().is_some()));
    waits_for(system::pause_writers(&path).unwrap(), || drop(writer()));
    let (mut reader, writer, mut text) = (system::open(&path).unwrap(), writer(), String::new());
    system::write_all_at(&writer, b"one", 0).unwrap();
    reader.read_to_string(&mut text).unwrap();
    assert_eq!(text, "one");
}

#[test]
fn no_path_leads_out_of_its_folder() {
    let folder = std::path::Path::new("out");
    assert_eq!(system::path_in(folder, "a/b").unwrap(), folder.join("a").join("b"));
    for path in ["../a", "/a", "a/./b", ""] {
        assert!(system::path_in(folder, path).is_err(), "{path}");
    }
    for path in ["C:a", r"..\a", "a/b:c", "a/nul.txt", "a./b"] {
        assert_eq!(system::path_in(folder, path).is_err(), cfg!(windows), "{path}");
    }
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_mode_and_on_linux_has_no_name_until_it_is_whole() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (path, mut listed) = (folder.path().join("a"), 0);
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    system::replace(&path, |_| fs::read_dir(&folder).map(|names| listed = names.count())).unwrap();
    assert_eq!(listed, if cfg!(target_os = "linux") { 1 } else { 2 });
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
