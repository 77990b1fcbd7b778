//! `--key`: from a file to something that signs.

use std::io;
use std::path::{Path, PathBuf};

use refseal_manifest::signing::{
    KeyError, KeyFile, KeyForm, LockedKey, PublicKey, Signer, read_small_file,
};

use super::agent::AgentKey;
use super::certified::CertifiedKey;
use super::ssh_keygen::KeygenKey;
use super::{passphrase, store};
use crate::outcome::Failure;
use crate::terminal;

#[derive(clap::Args)]
pub struct KeyArgs {
    /// The Ed25519, ECDSA, RSA or FIDO key to sign with: an OpenSSH or PEM private key, the .pub of
    /// a key in ssh-agent, or an SSH certificate, KEY-cert.pub [default: refseal's own key, made on first use]
    #[arg(long, value_name = "KEY")]
    key: Option<PathBuf>,

    /// Read the key's passphrase from the first line of this file, not from REFSEAL_PASSPHRASE or
    /// the terminal
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

impl KeyArgs {
    /// Whether no key was named.
    pub fn is_default(&self) -> bool {
        self.key.is_none()
    }

    /// The private key's file, which need not exist yet. `None` if a `.pub` is named.
    pub fn private_path(&self) -> Option<PathBuf> {
        let path = self.key.clone().or_else(|| store::default_key().ok())?;
        path.extension().is_none_or(|extension| extension != "pub").then_some(path)
    }

    /// Opens the key, which may mean asking for its passphrase or making the default one.
    pub fn signer(&self) -> Result<Box<dyn Signer>, Failure> {
        let path = self.key.clone().map_or_else(default_key, Ok)?;
        match read(&path)? {
            KeyFile::Public(certificate) if certificate.is_certified() => {
                self.open_certified(certificate, &path)
            }
            file => self.open(file, path),
        }
    }

    /// As in OpenSSH, the private key of `KEY-cert.pub` is `KEY`, or else in the agent.
    fn open_certified(
        &self,
        certificate: PublicKey,
        path: &Path,
    ) -> Result<Box<dyn Signer>, Failure> {
        if let Some(expiry) =
            certificate.certificate_expiry().filter(|end| *end <= jiff::Timestamp::now())
        {
            let expired = format!("the certificate {} expired at {expiry}", path.display());
            // SOURCE_DATE_EPOCH may ask for an old seal to be made again.
            if expiry <= crate::clock::creation_time()? {
                return Err(Failure::refused(expired).hint("ask its authority for a new one"));
            }
            terminal::note(expired);
        }
        let beside = path.to_str().and_then(|path| path.strip_suffix("-cert.pub")).map(Path::new);
        let key = match beside.filter(|private| private.is_file()) {
            Some(private) => self.open(read(private)?, private.to_owned())?,
            None => self.open(KeyFile::Public(certificate.clone()), path.to_owned())?,
        };
        if !key.public_key().is_same_key(&certificate) {
            return Err(Failure::refused(format_args!(
                "{} certifies {certificate}, and the key beside it is {}",
                path.display(),
                key.public_key()
            )));
        }
        Ok(Box::new(CertifiedKey { certificate, key }))
    }

    fn open(&self, file: KeyFile, path: PathBuf) -> Result<Box<dyn Signer>, Failure> {
        match file {
            KeyFile::Private(key) if key.needs_program() => {
                Ok(Box::new(KeygenKey { key: *key, path }))
            }
            KeyFile::Private(key) => Ok(key),
            KeyFile::Public(key) => Ok(Box::new(AgentKey::find(key).map_err(|cause| {
                Failure::refused(format_args!("{} is a public key, and {cause}", path.display()))
                    .hint("give --key the private key, or load that into the agent with `ssh-add`")
            })?)),
            KeyFile::Locked(locked) => self.unlock(&locked, path),
        }
    }

    fn unlock(&self, locked: &LockedKey, path: PathBuf) -> Result<Box<dyn Signer>, Failure> {
        let file = self.passphrase_file.as_deref();
        let given = passphrase::given(file)?;
        let origin = given.as_ref().map(|given| passphrase::origin(file, given));
        let in_agent = || AgentKey::find(locked.public_key()?).ok();
        if let Some(key) = given.is_none().then(in_agent).flatten() {
            return Ok(Box::new(key));
        }
        locked.check_cipher().map_err(|cause| unusable(&path, cause))?;
        let passphrase = given.map_or_else(|| passphrase::ask(&path), Ok)?;
        let key = locked.unlock(&passphrase).map_err(|cause| {
            let origin = origin.filter(|_| cause == KeyError::WrongPassphrase);
            origin.into_iter().fold(unusable(&path, cause), Failure::hint)
        })?;
        if !key.needs_program() {
            return Ok(Box::new(key));
        }
        if key.public_key().is_fido() {
            return Ok(Box::new(KeygenKey { key, path }));
        }
        // `ssh-keygen` could be given the key only by writing it to the disk unlocked.
        Err(Failure::refused(format_args!(
            "cannot use the key {}: a locked RSA key of its size signs only through ssh-agent",
            path.display()
        ))
        .hint("load it with `ssh-add`, and give --key its .pub file"))
    }
}

pub(super) fn read(path: &Path) -> Result<KeyFile, Failure> {
    KeyFile::parse(&read_small_file(path)?).map_err(|cause| unusable(path, cause))
}

fn unusable(path: &Path, cause: KeyError) -> Failure {
    let failure = Failure::refused(format_args!("cannot use the key {}: {cause}", path.display()));
    match cause {
        KeyError::OtherType(_) | KeyError::NoKey => {
            failure.hint("`refseal keygen PATH` or `ssh-keygen -t ed25519` makes a key")
        }
        KeyError::Unreadable(form) => failure.hint(conversion(form)),
        _ => failure,
    }
}

fn conversion(form: KeyForm) -> &'static str {
    match form {
        KeyForm::OpenSshCipher | KeyForm::PemCipher => {
            "to convert it in place, set its passphrase again: ssh-keygen -p -f KEY"
        }
        KeyForm::Pkcs8Cipher => "to convert it: openssl pkey -aes256 -in KEY -out NEW",
        KeyForm::Layout => {
            "export it in OpenSSH's form, or convert it: openssl pkey -in KEY -out NEW \
             (for ECDSA, add -ec_param_enc named_curve)"
        }
        KeyForm::Putty => "to convert it: puttygen KEY -O private-openssh-new -o NEW",
        KeyForm::OpenPgp => {
            "sign through gpg-agent's SSH support, and give --key what `gpg --export-ssh-key` prints"
        }
    }
}

/// The default key, made if there is none. A `.pub` alone there names a key in the agent.
fn default_key() -> Result<PathBuf, Failure> {
    let path = store::default_key()?;
    if !path.exists() {
        match store::create(&path) {
            Ok(key) => {
                terminal::note(format_args!("made a new signing key, {} ({key})", path.display()));
                let public = store::public_path(&path);
                terminal::hint(format_args!("others verify with --trust {}", public.display()));
            }
            Err(error) if error.cause.kind() == io::ErrorKind::AlreadyExists => {
                return Ok(error.path);
            }
            Err(error) => {
                return Err(
                    Failure::from(error).hint("set REFSEAL_HOME to a folder, or give --key")
                );
            }
        }
    }
    Ok(path)
}
