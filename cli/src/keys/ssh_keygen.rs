//! Signs through `ssh-keygen -Y sign`, as git does. It talks to FIDO keys, and asks for their PIN.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use refseal_manifest::signing::{PrivateKey, PublicKey, SignError, Signer, ssh};
use refseal_system::PartialFile;

/// A key that [needs a program](PrivateKey::needs_program), and the file that it came from.
pub struct KeygenKey {
    pub key: PrivateKey,
    pub path: PathBuf,
}

impl KeygenKey {
    fn signature(&self, message: &[u8]) -> io::Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        // A FIDO key's file contains only a handle, which is of no use without the device. A copy
        // spares a second passphrase prompt, and works if the file was a pipe.
        let handle = folder.path().join("handle");
        let key: &Path = if self.public_key().is_fido() {
            let file = PartialFile::private(folder.path())?;
            file.file().write_all(self.key.to_openssh("").as_bytes())?;
            file.rename(&handle)?;
            &handle
        } else {
            &self.path
        };
        let file = folder.path().join("message");
        fs::write(&file, message)?;
        let mut command = Command::new("ssh-keygen");
        command.args(["-q", "-Y", "sign", "-n", ssh::NAMESPACE, "-f"]).arg(key).arg(&file);
        command.stdin(if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() });
        if !command.stdout(io::stderr()).status()?.success() {
            return Err(io::Error::other("it made no signature"));
        }
        signature_in(&fs::read_to_string(file.with_extension("sig"))?)
            .ok_or_else(|| io::Error::other("its signature is not valid"))
    }
}

/// The signature follows a magic, a version and four other fields (OpenSSH's PROTOCOL.sshsig).
fn signature_in(armored: &str) -> Option<Vec<u8>> {
    let encoded: String = armored.lines().filter(|line| !line.starts_with('-')).collect();
    let blob = STANDARD.decode(encoded).ok()?;
    ssh::strings(blob.strip_prefix(b"SSHSIG\0\0\0\x01")?).nth(4).map(<[u8]>::to_vec)
}

impl Signer for KeygenKey {
    fn public_key(&self) -> PublicKey {
        self.key.public_key()
    }

    fn sign_ssh(&self, message: &[u8]) -> Result<Option<Vec<u8>>, SignError> {
        self.signature(message).map(Some).map_err(|cause| {
            SignError::Signer(format!("this key needs OpenSSH's ssh-keygen, which failed: {cause}"))
        })
    }
}
