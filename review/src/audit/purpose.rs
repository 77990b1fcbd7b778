//! What a document uses a reference for. Baselines contain these names.

use refseal_manifest::readers::{Destination, Occurrence, Role};

pub(super) fn of(occurrence: &Occurrence) -> &'static str {
    match (occurrence.role, occurrence.destination) {
        (Role::Link, Destination::Document) => "refresh",
        (Role::Link, _) => "link",
        (Role::FormAction, _) => "form",
        (Role::Ping, _) => "ping",
        (Role::Schema, _) => "schema",
        (Role::Prefix, _) => "scripts",
        (Role::Resource, destination) => of_resource(destination),
        _ => "name",
    }
}

pub(super) fn of_resource(destination: Destination) -> &'static str {
    match destination {
        Destination::Document => "frame",
        Destination::Script | Destination::Module | Destination::Worker => "script",
        Destination::Style => "style",
        Destination::Image => "image",
        Destination::Manifest => "manifest",
        Destination::Transform => "transform",
        _ => "resource",
    }
}
