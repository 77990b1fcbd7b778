//! `verify URL` against a server that takes 50 ms for each request, beside the least time that those
//! requests can take.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use refseal_site::limits::REQUESTS;

use crate::bundles::write_pages;
use crate::measure::{Cost, cost, scratch};
use crate::server::{Response, Server};

const DELAY: Duration = Duration::from_millis(50);

pub fn run() {
    println!(
        "| pages | requests | wall s | peak MB | wall time / the least |\n|---|---|---|---|---|"
    );
    for pages in [300, 3000] {
        let (folder, requests) = (scratch(), Arc::new(AtomicU32::new(0)));
        let (site, counter) = (folder.path().join("site"), requests.clone());
        write_pages(&site, pages);
        let server = Server::start(move |request| {
            counter.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep(DELAY);
            let file = fs::read(site.join(&request.path[1..]));
            let is_page = request.path.ends_with(".html");
            let kind = if is_page { "text/html" } else { "application/octet-stream" };
            let found = |bytes| Response::new(200, bytes).header("Content-Type", kind);
            file.map_or_else(|_| Response::new(404, ""), found)
        });
        let url = server.url("/");
        cost(folder.path(), &format!("$REFSEAL seal site --base {url}"));
        let Cost { wall, megabytes, .. } = cost(folder.path(), &format!("$REFSEAL verify {url}"));
        let requests = requests.load(Ordering::Relaxed);
        let least = (DELAY * requests).as_secs_f64() / REQUESTS.most as f64;
        println!("| {pages} | {requests} | {wall:.2} | {megabytes:.0} | {:.2} |", wall / least);
    }
}
