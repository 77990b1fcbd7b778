//! Connections that note who is at their other end. `ureq`'s own keep that to themselves.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use rustls_platform_verifier::BuilderVerifierExt;
use ureq::Error;
use ureq::unversioned::transport::time::Duration;
use ureq::unversioned::transport::{
    Buffers, ConnectProxyConnector, ConnectionDetails, Connector, LazyBuffers, NextTimeout,
    TcpConnector, Transport, TransportAdapter,
};

/// The other end of a connection.
#[derive(Default)]
pub(crate) struct Peer {
    pub address: Option<IpAddr>,
    /// The certificates that it sent, as PEM.
    pub certificates: Option<String>,
}

thread_local! {
    /// A request connects on the thread that makes it, and no connection is used twice.
    static LATEST: RefCell<Peer> = RefCell::default();
}

impl Peer {
    /// That of this thread's latest request. The next one starts with nothing noted.
    pub(crate) fn take() -> Self {
        LATEST.take()
    }
}

/// Connects as `ureq` does by default, and notes the [`Peer`].
#[derive(Debug, Default)]
pub(crate) struct Noting {
    tls: OnceLock<Result<Arc<ClientConfig>, rustls::Error>>,
}

impl Connector for Noting {
    type Out = Box<dyn Transport>;

    fn connect(&self, to: &ConnectionDetails, _: Option<()>) -> Result<Option<Self::Out>, Error> {
        let transport = match ConnectProxyConnector::default().connect(to, None::<()>)? {
            // What was noted on the way is the proxy's.
            Some(tunnel) => {
                Peer::take();
                tunnel.boxed()
            }
            None => connect_directly(to)?,
        };
        let needs_tls = to.needs_tls() && !transport.is_tls();
        Ok(Some(if needs_tls { self.secure(transport, to)? } else { transport }))
    }
}

/// Tries each address by itself, to know which one answers. One that is silent gets half of the
/// time that is left.
fn connect_directly(to: &ConnectionDetails) -> Result<Box<dyn Transport>, Error> {
    let mut failure = Error::HostNotFound;
    for (position, address) in to.addrs.iter().enumerate() {
        let mut addrs = to.resolver.empty();
        addrs.push(*address);
        let share = 2_u32.pow((position + 1).min(to.addrs.len() - 1) as u32);
        let after =
            to.timeout.not_zero().map_or(to.timeout.after, |all| Duration::Exact(*all / share));
        let one = ConnectionDetails {
            addrs,
            now: (to.current_time)(),
            timeout: NextTimeout { after, ..to.timeout },
            current_time: to.current_time.clone(),
            run_connector: to.run_connector.clone(),
            register_shutdown: to.register_shutdown.clone(),
            ..*to
        };
        match TcpConnector::default().connect(&one, None::<()>) {
            Ok(made) => {
                LATEST.set(Peer { address: Some(address.ip()), certificates: None });
                return made.map(Transport::boxed).ok_or(Error::ConnectionFailed);
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

impl Noting {
    fn secure(
        &self,
        transport: Box<dyn Transport>,
        to: &ConnectionDetails,
    ) -> Result<Box<dyn Transport>, Error> {
        let config = self.tls.get_or_init(|| {
            let builder = ClientConfig::builder_with_provider(crate::config::cryptography());
            let builder =
                builder.with_safe_default_protocol_versions()?.with_platform_verifier()?;
            Ok(Arc::new(builder.with_no_client_auth()))
        });
        let host = to.uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let name =
            ServerName::try_from(host).map_err(|_| Error::Tls("the host name is not valid"))?;
        let mut connection = ClientConnection::new(config.clone()?, name)?;
        let mut socket = TransportAdapter::new(transport, to.current_time.clone());
        socket.set_timeout(to.timeout);
        connection.complete_io(&mut socket)?;
        let certificates =
            connection.peer_certificates().map(|chain| chain.iter().map(pem).collect());
        LATEST.with_borrow_mut(|peer| peer.certificates = certificates);
        let buffers =
            LazyBuffers::new(to.config.input_buffer_size(), to.config.output_buffer_size());
        Ok(Box::new(Secured { buffers, stream: StreamOwned::new(connection, socket) }))
    }
}

/// RFC 7468 §2: lines of 64 characters, which is 48 bytes.
fn pem(certificate: &CertificateDer) -> String {
    let lines: String = certificate.chunks(48).map(|line| STANDARD.encode(line) + "\n").collect();
    format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
}

struct Secured {
    buffers: LazyBuffers,
    stream: StreamOwned<ClientConnection, TransportAdapter>,
}

impl Transport for Secured {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.stream.sock.set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..amount])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.stream.sock.set_timeout(timeout);
        let count = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(count);
        Ok(count > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

impl std::fmt::Debug for Secured {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secured").finish_non_exhaustive()
    }
}
