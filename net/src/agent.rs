//! HTTP clients that judge the address they connect to, and notice a connection that breaks.

use std::io::{self, ErrorKind};
use std::net::IpAddr;

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport,
};
use ureq::{Agent, Error};

use crate::address::is_public;
use crate::names::Names;
use crate::peer::Noting;

/// A client that connects to public addresses only. It takes no proxy, which would look the host
/// up where the answer cannot be judged.
pub(crate) fn guarded() -> Agent {
    with_resolver(PublicOnly(Names))
}

/// A client that connects to any address.
pub(crate) fn unguarded() -> Agent {
    with_resolver(Names)
}

/// A client with these settings, on which a connection that breaks is an error.
pub(crate) fn watched(config: Config) -> Agent {
    Agent::with_parts(config, DefaultConnector::new().chain(Watch), Names)
}

fn with_resolver(resolver: impl Resolver) -> Agent {
    // A kept connection that the server has closed would be recorded as the server's failure.
    let config = crate::config::shared(None).max_idle_connections(0).accept_encoding("identity");
    Agent::with_parts(config.build(), Noting::default().chain(Watch), resolver)
}

/// A host that has no public address.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a public address")]
pub(crate) struct NotPublic(IpAddr);

/// Drops every address that is not public. The connection is made to one of those that remain, so
/// a name cannot give one answer to the check and another to the connection.
#[derive(Debug)]
struct PublicOnly<R>(R);

impl<R: Resolver> Resolver for PublicOnly<R> {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        let (found, mut public) = (self.0.resolve(uri, config, timeout)?, self.empty());
        found.iter().filter(|found| is_public(found.ip())).for_each(|found| public.push(*found));
        match found.first() {
            Some(first) if public.is_empty() => Err(Error::Other(NotPublic(first.ip()).into())),
            _ => Ok(public),
        }
    }
}

/// Wraps each connection in [`Watched`].
#[derive(Debug)]
struct Watch;

impl<T: Transport> Connector<T> for Watch {
    type Out = Watched<T>;

    fn connect(&self, _: &ConnectionDetails, made: Option<T>) -> Result<Option<Watched<T>>, Error> {
        Ok(made.map(Watched))
    }
}

/// A connection on which a reset, or TLS that ends without its closure alert, is an error. `ureq`
/// takes both for the end of a body that has no stated length; RFC 9112 §8 and §9.8 do not.
#[derive(Debug)]
struct Watched<T>(T);

impl<T: Transport> Transport for Watched<T> {
    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        use ErrorKind::{ConnectionAborted, ConnectionReset, UnexpectedEof};
        self.0.await_input(timeout).map_err(|error| match error {
            Error::Io(error)
                if matches!(error.kind(), UnexpectedEof | ConnectionAborted | ConnectionReset) =>
            {
                Error::Io(io::Error::other("the connection broke"))
            }
            other => other,
        })
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.0.transmit_output(amount, timeout)
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }

    fn is_tls(&self) -> bool {
        self.0.is_tls()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands in for DNS. Nothing is looked up and nothing is connected to.
    #[derive(Debug)]
    struct Answers(&'static [&'static str]);

    impl Resolver for Answers {
        fn resolve(
            &self,
            _: &Uri,
            _: &Config,
            _: NextTimeout,
        ) -> Result<ResolvedSocketAddrs, Error> {
            let mut addresses = self.empty();
            self.0.iter().for_each(|address| addresses.push(address.parse().unwrap()));
            Ok(addresses)
        }
    }

    fn judge(answers: &'static [&'static str]) -> Result<Vec<String>, Error> {
        let uri = Uri::from_static("http://name.invalid/");
        let kept =
            PublicOnly(Answers(answers)).resolve(&uri, &Config::default(), NextTimeout::default());
        Ok(kept?.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn only_the_public_answers_for_a_name_are_left_to_connect_to() {
        assert_eq!(judge(&["10.0.0.1:80", "11.0.0.0:80", "[::1]:80"]).unwrap(), ["11.0.0.0:80"]);
        let refusal = judge(&["[fd00::1]:80", "127.0.0.1:80"]).unwrap_err();
        assert!(matches!(refusal, Error::Other(cause) if cause.is::<NotPublic>()));
    }
}
