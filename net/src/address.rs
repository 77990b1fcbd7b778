//! Which IP addresses are on the public internet, by IANA's special-purpose address registries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// IPv4 blocks that are not globally reachable, as first address and prefix length.
const INNER_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),       // "this network", which reaches this host (RFC 1122)
    ([10, 0, 0, 0], 8),      // private (RFC 1918)
    ([100, 64, 0, 0], 10),   // carrier-grade NAT (RFC 6598)
    ([127, 0, 0, 0], 8),     // loopback
    ([169, 254, 0, 0], 16),  // link-local (RFC 3927)
    ([172, 16, 0, 0], 12),   // private
    ([192, 0, 0, 0], 24),    // protocol assignments (RFC 6890)
    ([192, 0, 2, 0], 24),    // documentation (RFC 5737)
    ([192, 88, 99, 0], 24),  // 6to4 relays (RFC 7526)
    ([192, 168, 0, 0], 16),  // private
    ([198, 18, 0, 0], 15),   // benchmarking (RFC 2544)
    ([198, 51, 100, 0], 24), // documentation
    ([203, 0, 113, 0], 24),  // documentation
    ([224, 0, 0, 0], 3),     // multicast, reserved and broadcast
];

/// Whether a connection to `address` leaves this host and its own networks.
pub(crate) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    INNER_V4.iter().all(|(first, prefix)| {
        (address.to_bits() ^ u32::from_be_bytes(*first)).leading_zeros() < *prefix
    })
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let inner = |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // IPv4-mapped, NAT64 (RFC 6052) and 6to4 (RFC 3056) lead where their IPv4 address does.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => inner(high, low),
        // Protocol assignments, Teredo among them, and documentation (RFC 3849, RFC 9637).
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        // Loopback, unique-local, link-local and multicast all lie outside global unicast.
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::is_public;

    fn assert_all(addresses: &str, public: bool) {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(address.parse().unwrap()), public, "{address}");
        }
    }

    #[test]
    fn inner_addresses_are_not_public_in_any_spelling() {
        assert_all(
            "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1
             127.255.255.255 169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.8
             192.0.2.1 192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255
             198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
             :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1
             64:ff9b::127.0.0.1 64:ff9b::169.254.0.1 64:ff9b:1::1 2002:7f00:1:: 2002:c0a8:101::1
             100::1 2001::1 2001:1ff::1 2001:db8::1 3fff::1 fc00::1 fdff::1 fe80::1 fec0::1 ff02::1",
            false,
        );
    }

    #[test]
    fn their_neighbours_are_public() {
        assert_all(
            "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
             169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255
             192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255
             ::ffff:11.0.0.0 64:ff9b::11.0.0.0 2002:b00:1:: 2001:200::1 2001:db9::1 2a00::1",
            true,
        );
    }
}
