//! Linux, macOS and their like.

use std::env;
use std::fs::{self, DirBuilder, DirEntry, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use tempfile::TempPath;

use crate::list;

/// Opens a file to read, without waiting if it is a FIFO. The caller checks what it is.
pub fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)
}

/// Opens what may be a pipe, such as `/dev/stdin`.
pub fn open_input(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Fails if [`open_input`] would find nothing at `path`. It opens nothing.
pub fn find_input(path: &Path) -> io::Result<()> {
    path.symlink_metadata().map(drop)
}

/// The bytes of `file`, in a form that lets the file be replaced while they are read.
pub fn let_go(file: File) -> io::Result<File> {
    Ok(file)
}

/// A temporary file that no listing of `folder` shows, on the disk of `folder` if that can be.
pub fn scratch_for(folder: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder)
}

/// Reads at an offset, from any thread.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Writes at an offset, from any thread.
pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// What changes when a file is written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Times([i64; 4]);

impl Times {
    /// The present times of `file`.
    pub fn of(file: &Metadata) -> Self {
        Self([file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()])
    }
}

/// A folder whose files are read.
pub struct Folder {
    path: PathBuf,
    handle: File,
}

impl Folder {
    /// Opens the folder at `path`.
    pub fn new(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.to_owned(), handle: File::open(path)? })
    }

    /// Lists the folder at this `/`-separated path in it.
    pub fn list(&self, folder: &str) -> io::Result<Vec<DirEntry>> {
        list(&self.path.join(folder))
    }

    /// Lists its top. If a name there starts with `partial`, another process may be about to rename
    /// that file, and then has the [lock](lock_folder).
    pub fn list_top(&self, partial: &str) -> io::Result<Vec<DirEntry>> {
        let entries = list(&self.path)?;
        if !entries.iter().any(|entry| entry.file_name().as_bytes().starts_with(partial.as_bytes()))
        {
            return Ok(entries);
        }
        let folder = File::open(&self.path)?;
        folder.lock_shared().and_then(|()| list(&self.path))
    }

    /// Opens what was listed as a file, and may since have become a symlink or a FIFO.
    pub fn open(&self, path: &str) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.handle, path, flags, Mode::empty())?.into())
    }
}

/// Why `entry` cannot be read as a file, a folder or a symlink.
pub fn oddity(entry: &DirEntry) -> io::Result<Option<&'static str>> {
    Ok(match entry.file_type()? {
        kind if kind.is_file() || kind.is_dir() || kind.is_symlink() => None,
        kind if kind.is_fifo() => Some("it is a FIFO, not a regular file"),
        kind if kind.is_socket() => Some("it is a socket, not a regular file"),
        _ => Some("it is a device, not a regular file"),
    })
}

/// The text of a symlink, as Unix has it.
pub fn read_link(path: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(path)?.into_os_string().into_vec())
}

/// Makes a symlink with such a text.
pub fn make_link(text: &[u8], path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(text), path)
}

/// Why no file here can have this name.
pub fn name_flaw(name: &str) -> Option<&'static str> {
    name.contains('\0').then_some("a name cannot contain a NUL")
}

/// Fails if writing to `path` would not make a file of that name.
pub fn check_output(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn exact(path: &Path) -> io::Result<&Path> {
    Ok(path)
}

/// Waits until no other process has this lock. Dropping the file releases it.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    File::open(folder).and_then(|folder| folder.lock().map(|()| folder))
}

/// Opens a file to read and write, and waits until no other writer has it. Readers go on.
pub fn open_locked(path: &Path, create: bool) -> io::Result<File> {
    let file = File::options().read(true).write(true).create(create).open(path)?;
    file.lock().map(|()| file)
}

/// Keeps [`open_locked`] waiting for as long as the result lives. There is none if there is no file.
pub fn pause_writers(path: &Path) -> io::Result<Option<File>> {
    let file = open(path).ok().filter(|_| path.is_file());
    file.map(|file| file.lock_shared().map(|()| file)).transpose()
}

/// Renames a file over another, or a folder over an empty one.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Renames a file unless `to` exists, by the safest means that the file system has. Each system has
/// its own errors for a means that is missing, so any error but "exists" leads to the next.
pub(crate) fn rename_new(from: TempPath, to: &Path) -> io::Result<()> {
    let mut from = match from.persist_noclobber(to) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => failed.path,
        renamed => return Ok(renamed?),
    };
    match fs::hard_link(&from, to) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {}
        linked => return linked,
    }
    // FAT and some shares have neither. An empty file takes the name, and is then replaced.
    create_private(to)?;
    if let Err(error) = fs::rename(&from, to) {
        _ = fs::remove_file(to);
        return Err(error);
    }
    from.disable_cleanup(true);
    Ok(())
}

/// Puts what was written to `file` on the disk.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS that is F_FULLFSYNC, which SMB shares and some external disks do not have.
        Err(error)
            if matches!(Errno::from_io_error(&error), Some(Errno::NOTSUP | Errno::NOTTY)) =>
        {
            Ok(rustix::fs::fsync(file)?)
        }
        synced => synced,
    }
}

/// Puts on the disk what another process wrote to the file at `path`.
pub fn sync_file(path: &Path) -> io::Result<()> {
    match sync(&open(path)?) {
        // A file system that cannot be written has nothing to sync.
        Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(()),
        synced => synced,
    }
}

/// Puts the names in `folder` on the disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    sync(&File::open(folder)?)
}

/// Lets `fill` write a file that has no name, and so is not left behind however the process ends.
/// Only then does it get a name in `folder`. That needs `/proc`, and a file system with such files.
#[cfg(target_os = "linux")]
pub(crate) fn filled_file(
    folder: &Path,
    prefix: std::ffi::OsString,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<crate::PartialFile> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    use crate::PartialFile;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = match rustix::fs::open(folder, flags, Mode::from(0o666)) {
        Ok(file) if Path::new("/proc/self/fd").exists() => File::from(file),
        _ => return PartialFile::filled(folder, prefix, fill),
    };
    fill(&file).and_then(|()| sync(&file))?;
    let link = format!("/proc/self/fd/{}", file.as_raw_fd());
    PartialFile::made_by(folder, prefix, |path| {
        linkat(CWD, &link, CWD, path, AtFlags::SYMLINK_FOLLOW)?;
        file.try_clone()
    })
}

/// Gives `new` the owner and the mode of `old`, as far as the user and the file system may.
pub(crate) fn copy_mode(old: &Metadata, new: &File) {
    _ = std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()));
    _ = new.set_permissions(old.permissions());
}

pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

pub(crate) fn create_public(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o644).open(path)
}

/// Makes a folder for private keys, and any that it lies in.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Where the user's programs keep their settings.
pub fn config_folder() -> Option<PathBuf> {
    if cfg!(target_os = "macos") {
        return Some(env::home_dir()?.join("Library/Application Support"));
    }
    let named = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    named.or_else(|| Some(env::home_dir()?.join(".config")))
}

/// Where ssh-agent listens if `SSH_AUTH_SOCK` is not set.
pub const USUAL_AGENT: Option<&str> = None;

/// Connects to the ssh-agent at `address`.
pub fn connect_agent(address: &Path) -> io::Result<impl Read + Write + use<>> {
    UnixStream::connect(address)
}

/// A typed path or pattern inside a bundle, with `/` between its folders.
pub fn with_slashes(typed: &str) -> String {
    typed.to_owned()
}

/// `word` as one word of a shell command.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Whether a write failed because nobody reads the pipe any more.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe
}

/// Runs a program's `main` with the stack that its parsers need.
pub fn run_main<T: Send + 'static>(main: fn() -> T) -> T {
    main()
}

/// Whether this process runs as the superuser.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Starts `command` so that [`kill_group`] can also end the processes that it starts.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

/// Ends a process from [`spawn_group`], with all that it started.
pub fn kill_group(leader: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    let _ = leader.wait();
}
