//! Windows. What each public item does is said in `unix.rs`; the comments here say how it differs.
//!
//! Locks are share modes. `LockFileEx` takes no folder, and would make readers of a log fail.

#![expect(missing_docs)]

use std::ffi::OsString;
use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsHandle;
use std::path::{Component, Path, PathBuf, Prefix};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempPath;
use windows_permissions::constants::{SeObjectType, SecurityInformation};
use windows_permissions::{LocalBox, SecurityDescriptor, utilities, wrappers};

use crate::windows_text::{self, link_text};
pub use crate::windows_text::{name_flaw, quoted, with_slashes};
use crate::{list, not_regular};

const FILE_SHARE_READ: u32 = 1;
const FILE_SHARE_DELETE: u32 = 4;
const FILE_ALL_ACCESS: u32 = 0x001F_01FF;
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
const SECURITY_IDENTIFICATION: u32 = 0x0001_0000;
const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_PIPE_BUSY: i32 = 231;
const ERROR_PIPE_NOT_CONNECTED: i32 = 233;

/// It is in a folder for as long as a process has that folder's lock.
const LOCK_FILE: &str = ".refseal.lock";
const PAUSE: Duration = Duration::from_millis(10);
/// A virus scanner or an indexer closes a new file well within this time.
const PATIENCE: Duration = Duration::from_secs(3);

/// Tries again while the error is `busy`, and for a while if it may only mean that a file is open.
fn retry<T>(busy: Option<i32>, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut since = Instant::now();
    loop {
        let result = attempt();
        match result.as_ref().err().and_then(io::Error::raw_os_error) {
            Some(code) if Some(code) == busy => since = Instant::now(),
            Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION) if since.elapsed() < PATIENCE => {}
            _ => return result,
        }
        thread::sleep(PAUSE);
    }
}

fn prefix(path: &Path) -> Option<Prefix<'_>> {
    if let Component::Prefix(prefix) = path.components().next()? {
        Some(prefix.kind())
    } else {
        None
    }
}

/// `path` in the form `\\?\…`, which may be long. In it `a.` is not `a`, and `aux` is no device.
pub(crate) fn exact(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let mut exact = OsString::from(r"\\?\");
    match prefix(&path) {
        Some(Prefix::Disk(drive)) => exact.push(format!("{}:", char::from(drive))),
        Some(Prefix::UNC(server, share)) => {
            exact.extend([r"UNC\".as_ref(), server, r"\".as_ref(), share])
        }
        _ => return Ok(path),
    }
    Ok(std::iter::once(&*exact).chain(path.iter().skip(1)).collect())
}

/// Refuses a device such as `NUL`, a pipe, and a stream such as `page.html:more`.
fn check_file(path: &Path) -> io::Result<()> {
    if matches!(prefix(&std::path::absolute(path)?), Some(Prefix::DeviceNS(_))) {
        return Err(not_regular());
    }
    let flaw =
        windows_text::character_flaw(&path.file_name().unwrap_or_default().to_string_lossy());
    flaw.map_or(Ok(()), |flaw| Err(io::Error::new(ErrorKind::InvalidFilename, flaw)))
}

pub fn check_output(path: &Path) -> io::Result<()> {
    check_file(path)?;
    let flaw = name_flaw(&path.file_name().unwrap_or_default().to_string_lossy());
    flaw.map_or(Ok(()), |flaw| Err(io::Error::new(ErrorKind::InvalidFilename, flaw)))
}

pub fn open(path: &Path) -> io::Result<File> {
    check_file(path)?;
    // Without this flag a folder gives "access is denied".
    File::options().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// Git Bash passes on the first of these names as the second.
fn is_stdin(path: &Path) -> bool {
    path == "/dev/stdin" || path == "/proc/self/fd/0"
}

pub fn open_input(path: &Path) -> io::Result<File> {
    if is_stdin(path) {
        Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
    } else {
        File::open(path)
    }
}

pub fn find_input(path: &Path) -> io::Result<()> {
    if is_stdin(path) { Ok(()) } else { path.symlink_metadata().map(drop) }
}

/// On a share or a FAT disk, an open file cannot be replaced.
pub fn let_go(mut file: File) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::Seek::rewind(&mut file)?;
    io::copy(&mut file, &mut copy).map(|_| copy)
}

/// Every temporary file has a name.
pub fn scratch_for(_folder: &Path) -> io::Result<File> {
    tempfile::tempfile()
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_write(&bytes[done..], offset + done as u64)? {
            0 => return Err(ErrorKind::WriteZero.into()),
            count => done += count,
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Times(u64);

impl Times {
    pub fn of(file: &Metadata) -> Self {
        Self(file.last_write_time())
    }
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: &Path) -> io::Result<Self> {
        exact(path).map(Self)
    }

    fn path_of(&self, path: &str) -> io::Result<PathBuf> {
        match windows_text::character_flaw(path) {
            Some(flaw) => Err(io::Error::new(ErrorKind::InvalidFilename, flaw)),
            None => Ok(self.0.join(path)),
        }
    }

    pub fn list(&self, folder: &str) -> io::Result<Vec<DirEntry>> {
        list(&self.path_of(folder)?)
    }

    /// The lock would show in the listing, so this waits for a moment at which nobody has it. A name
    /// that stays while nobody has it is a file like any other.
    pub fn list_top(&self, partial: &str) -> io::Result<Vec<DirEntry>> {
        let is_temporary = |name: &str| name.starts_with(partial) || name == LOCK_FILE;
        let mut idle = 0;
        loop {
            let entries = list(&self.0)?;
            if idle == 20
                || !entries.iter().any(|entry| is_temporary(&entry.file_name().to_string_lossy()))
            {
                return Ok(entries);
            }
            let error =
                File::open(self.0.join(LOCK_FILE)).err().and_then(|error| error.raw_os_error());
            idle = if error == Some(ERROR_SHARING_VIOLATION) { 0 } else { idle + 1 };
            thread::sleep(PAUSE);
        }
    }

    /// The flag that opens a symlink itself would also keep OneDrive from fetching a file.
    pub fn open(&self, path: &str) -> io::Result<File> {
        let path = self.path_of(path)?;
        if path.symlink_metadata()?.is_file() { File::open(path) } else { Err(not_regular()) }
    }
}

/// Other systems can put such names and symlinks on a disk or a share.
pub fn oddity(entry: &DirEntry) -> io::Result<Option<&'static str>> {
    match windows_text::character_flaw(&entry.file_name().to_string_lossy()) {
        None if entry.file_type()?.is_symlink() => {
            Ok(windows_text::link_flaw(&read_link(&entry.path())?))
        }
        flaw => Ok(flaw),
    }
}

/// A junction is a symlink, and always an absolute one.
pub fn read_link(path: &Path) -> io::Result<Vec<u8>> {
    Ok(link_text(fs::read_link(path)?.as_os_str().as_encoded_bytes()))
}

pub fn make_link(text: &[u8], path: &Path) -> io::Result<()> {
    let text = str::from_utf8(text).map_err(io::Error::other)?;
    std::os::windows::fs::symlink_file(windows_text::link_target(text), path)
}

pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    retry(Some(ERROR_SHARING_VIOLATION), || options.open(folder.join(LOCK_FILE)))
}

pub fn open_locked(path: &Path, create: bool) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(create).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    retry(Some(ERROR_SHARING_VIOLATION), || options.open(path))
}

pub fn pause_writers(path: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    options.read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    path.is_file().then(|| retry(Some(ERROR_SHARING_VIOLATION), || options.open(path))).transpose()
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    check_output(to)?;
    if from.is_dir() && to.is_dir() {
        fs::remove_dir(to)?;
    }
    retry(None, || fs::rename(from, to)).map_err(|error| match error.raw_os_error() {
        Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION) => {
            io::Error::new(error.kind(), "it is open in another program, or is read-only")
        }
        _ => error,
    })
}

pub(crate) fn rename_new(from: TempPath, to: &Path) -> io::Result<()> {
    Ok(from.persist_noclobber(exact(to)?)?)
}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Only who may write a file can sync it.
pub fn sync_file(path: &Path) -> io::Result<()> {
    match File::options().write(true).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
            open_locked(path, false)?.sync_all()
        }
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
            ) =>
        {
            Ok(())
        }
        file => file?.sync_all(),
    }
}

/// NTFS does this. Other file systems refuse, and offer no other way.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    let folder = File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder);
    _ = folder.and_then(|folder| folder.sync_all());
    Ok(())
}

/// A new file gets its folder's access list.
pub(crate) fn copy_mode(_old: &Metadata, _new: &File) {}

/// Gives the user, the system and the administrators access, and inherits none: OpenSSH allows no
/// more. The file is not shared, so nobody can open it for reading before that is set.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let user = utilities::current_process_sid()?;
    let rights: LocalBox<SecurityDescriptor> =
        format!("D:P(A;;FA;;;{user})(A;;FA;;;SY)(A;;FA;;;BA)").parse()?;
    let mut options = File::options();
    let mut file = options
        .write(true)
        .create_new(true)
        .access_mode(FILE_ALL_ACCESS)
        .share_mode(0)
        .open(path)?;
    let parts = SecurityInformation::Dacl | SecurityInformation::ProtectedDacl;
    let kind = SeObjectType::SE_FILE_OBJECT;
    match wrappers::SetSecurityInfo(&mut file, kind, parts, None, None, rights.dacl(), None) {
        Ok(()) => Ok(file),
        Err(error) => {
            drop(file);
            fs::remove_file(path).and(Err(error))
        }
    }
}

pub(crate) fn create_public(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

/// Each key has an access list of its own.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

pub fn config_folder() -> Option<PathBuf> {
    let named = env::var_os("APPDATA").map(PathBuf::from).filter(|path| path.is_absolute());
    named.or_else(|| Some(env::home_dir()?.join(r"AppData\Roaming")))
}

pub const USUAL_AGENT: Option<&str> = Some(r"\\.\pipe\openssh-ssh-agent");

pub fn connect_agent(address: &Path) -> io::Result<impl Read + Write + use<>> {
    // What Git Bash calls a socket is a file, which a request would overwrite.
    if !matches!(prefix(address), Some(Prefix::DeviceNS(name)) if name.eq_ignore_ascii_case("pipe"))
    {
        return Err(io::Error::other(
            r"it is not a named pipe, such as \\.\pipe\openssh-ssh-agent",
        ));
    }
    // Whoever serves the pipe may learn who asks, and may not act as them.
    let mut options = File::options();
    options.read(true).write(true).security_qos_flags(SECURITY_IDENTIFICATION);
    retry(Some(ERROR_PIPE_BUSY), || options.open(address))
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe || error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED)
}

/// The first thread has an eighth of the stack that it has on Unix.
pub fn run_main<T: Send + 'static>(main: fn() -> T) -> T {
    let thread = thread::Builder::new().name("main".into()).stack_size(8 << 20).spawn(main);
    let Ok(thread) = thread else { return main() };
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Whether this process runs as the superuser, which Windows does not have.
pub fn is_root() -> bool {
    false
}

/// Refuses, because ending a process with all that it started needs a job object.
pub fn spawn_group(_command: &mut Command) -> io::Result<Child> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Ends a process.
pub fn kill_group(leader: &mut Child) {
    let _ = leader.kill().and_then(|()| leader.wait());
}
