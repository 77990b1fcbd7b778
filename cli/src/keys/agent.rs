//! The two requests of the SSH agent protocol that signing needs.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use refseal_manifest::Digest;
use refseal_manifest::signing::{PublicKey, SignError, Signer, ssh};
use refseal_system as system;

use super::limits::{AGENT_LIST_SECONDS, AGENT_REPLY_BYTES, AGENT_SIGN_SECONDS};
use crate::terminal;

const FAILURE: u8 = 5;
const REQUEST_IDENTITIES: u8 = 11;
const IDENTITIES_ANSWER: u8 = 12;
const SIGN_REQUEST: u8 = 13;
const SIGN_RESPONSE: u8 = 14;
const RSA_SHA2_512: u32 = 4;

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("no ssh-agent is running (SSH_AUTH_SOCK is not set)")]
    NotRunning,
    #[error("the ssh-agent at {} cannot be used: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    #[error("the ssh-agent did not answer within {0} seconds")]
    Silent(u64),
    #[error("the ssh-agent does not have its private key")]
    NoSuchKey,
    #[error("the ssh-agent refused")]
    Refused,
    #[error("the ssh-agent's answer is not valid")]
    Invalid,
}

/// A key that the user's agent has.
pub struct AgentKey {
    socket: PathBuf,
    /// As the agent lists it.
    key: PublicKey,
}

impl AgentKey {
    /// Asks the agent at `SSH_AUTH_SOCK` whether it has `key`, with or without a certificate.
    pub fn find(key: PublicKey) -> Result<Self, AgentError> {
        let named = std::env::var_os("SSH_AUTH_SOCK").filter(|socket| !socket.is_empty());
        let socket = named.or(system::USUAL_AGENT.map(Into::into));
        let agent = Self { socket: socket.ok_or(AgentError::NotRunning)?.into(), key };
        let answer =
            agent.ask(&[REQUEST_IDENTITIES], IDENTITIES_ANSWER, AGENT_LIST_SECONDS.most)?;
        // After their number come the identities, each a key and a comment.
        let blobs = ssh::strings(answer.get(4..).ok_or(AgentError::Invalid)?).step_by(2);
        let mut keys = blobs.filter_map(|blob| PublicKey::from_ssh_blob(blob).ok());
        let key = keys.find(|key| key.is_same_key(&agent.key)).ok_or(AgentError::NoSuchKey)?;
        Ok(Self { key, ..agent })
    }

    fn signature(&self, data: &[u8]) -> Result<Vec<u8>, SignError> {
        if self.key.is_fido() && io::stderr().is_terminal() {
            terminal::note("touch your security key if it blinks");
        }
        let flags = if self.key.is_rsa() { RSA_SHA2_512 } else { 0 };
        let fields = ssh::join(&[&self.key.to_ssh_blob(), data]);
        let request = [&[SIGN_REQUEST][..], &fields, &flags.to_be_bytes()].concat();
        let signature =
            self.ask(&request, SIGN_RESPONSE, AGENT_SIGN_SECONDS.most).and_then(|answer| {
                let blob = ssh::strings(&answer).next().unwrap_or_default();
                self.key.checked_ssh_signature(data, blob).ok_or(AgentError::Invalid)
            });
        signature.map_err(|error| SignError::Signer(error.to_string()))
    }

    /// Sends one request, and gives the content of the answer, which must be of type `expected`.
    fn ask(&self, request: &[u8], expected: u8, seconds: u64) -> Result<Vec<u8>, AgentError> {
        // A socket's own time-outs bound neither connecting nor an answer that trickles in.
        let (sender, receiver) = mpsc::channel();
        let (socket, request) = (self.socket.clone(), ssh::join(&[request]));
        std::thread::spawn(move || sender.send(exchange(&socket, &request)));
        let answer = receiver
            .recv_timeout(Duration::from_secs(seconds))
            .map_err(|_| AgentError::Silent(seconds))?
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound
                    if system::USUAL_AGENT.is_some_and(|usual| self.socket == *usual) =>
                {
                    AgentError::NotRunning
                }
                _ => AgentError::Io(self.socket.clone(), error),
            })?;
        match answer.split_first() {
            Some((found, content)) if *found == expected => Ok(content.to_vec()),
            Some((&FAILURE, _)) => Err(AgentError::Refused),
            _ => Err(AgentError::Invalid),
        }
    }
}

impl Signer for AgentKey {
    fn public_key(&self) -> PublicKey {
        self.key.without_certificate()
    }

    /// Ed25519 too is signed this way. The key may be in a smartcard that takes only 256 bytes.
    fn sign_ssh(&self, message: &[u8]) -> Result<Option<Vec<u8>>, SignError> {
        self.signature(&ssh::signed_data(message)).map(Some)
    }

    /// The secret is the one that the key's file gives.
    fn derive_secret(&self, label: &[u8]) -> Result<Option<Digest>, SignError> {
        Ok(if self.key.ed25519().is_some() {
            ssh::strings(&self.signature(label)?).nth(1).map(Digest::of)
        } else if self.key.is_rsa() {
            Some(Digest::of(&self.signature(label)?))
        } else {
            None
        })
    }
}

fn exchange(socket: &Path, request: &[u8]) -> io::Result<Vec<u8>> {
    let mut stream = system::connect_agent(socket)?;
    stream.write_all(request)?;
    let mut read = |buffer: &mut [u8]| {
        stream.read_exact(buffer).map_err(|_| io::Error::other("it closed the connection"))
    };
    let mut length = [0; 4];
    read(&mut length)?;
    let length = u32::from_be_bytes(length);
    AGENT_REPLY_BYTES.check(length).map_err(io::Error::other)?;
    let mut answer = vec![0; length as usize];
    read(&mut answer).map(|()| answer)
}
