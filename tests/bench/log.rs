//! The log section: appending to a long log beside a short one, and verifying beside bare signature
//! checks. `REFSEAL_BENCH_RECORDS` sets the length. It needs Linux and GNU time.

use std::hint::black_box;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, thread};

use ed25519_dalek::{Signer as _, SigningKey};
use refseal_core::{Base, BaseSource, Rules};
use refseal_manifest::log::{Checkpoint, Log, Record, RecordedBinding};
use refseal_manifest::signing::{PrivateKey, Signer};

use crate::measure::{self, Cost, median};

const SEED: [u8; 32] = [1; 32];

/// One record in this many names a stored file of its own.
const CONTENT_EVERY: usize = 1000;

/// What a frame contains that its signature does not cover, less what the signed structure adds.
const UNSIGNED_BYTES: usize = 76;

pub fn run() {
    let count =
        std::env::var("REFSEAL_BENCH_RECORDS").map_or(1_000_000, |text| text.parse().unwrap());
    let scratch = measure::scratch();
    let (folder, key) = (scratch.path(), PrivateKey::from_seed(SEED));
    fs::write(folder.join("key.pub"), key.public_key().to_openssh()).unwrap();

    let seconds = timed(|| build(&folder.join("long"), count, &key));
    let size = folder.join("long/records").metadata().unwrap().len() as usize;
    println!("{count} records, {} MB, written in {seconds:.1} s", size / 1_000_000);
    Checkpoint::write(&folder.join("long"), &folder.join("checkpoint"), &key, &()).unwrap();
    let verified = verify(folder, count, size / count - UNSIGNED_BYTES);
    read_one(folder, count, verified);
    import(folder, count);
    append(folder, &key);
}

fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn record(number: usize) -> Record {
    let page = format!("https://example.org/reports/{}/index.html", number / 100);
    let base = Base::new(&page, BaseSource::Retrieval, Rules::Rfc3986).unwrap();
    let binding = RecordedBinding::new(&base, &format!("../data/table-{number}.csv")).unwrap();
    Record::now("cite".parse().unwrap(), binding)
}

fn build(folder: &Path, count: usize, key: &PrivateKey) {
    let log = Log::open_or_create(folder).unwrap();
    for start in (0..count).step_by(CONTENT_EVERY) {
        let mut batch: Vec<_> = (start..count.min(start + CONTENT_EVERY)).map(record).collect();
        batch[0].content = Some(log.keep(&*start.to_le_bytes().repeat(2048)).unwrap());
        log.append(&batch, key).unwrap();
    }
}

/// Each append opens the log afresh, as `log add` does, but without the cost of starting a process,
/// which would hide a difference. A first record also syncs the folder, which flatters the long log,
/// so a log of a few records is the harder comparison.
fn append(folder: &Path, key: &PrivateKey) {
    let open = |name: &str| Log::open_or_create(&folder.join(name)).unwrap();
    let once = |name: &str| timed(|| drop(open(name).append(&[record(0)], key).unwrap()));
    once("short");
    let round = |number| {
        let empty = format!("empty-{number}");
        open(&empty);
        [once(&empty), once("short"), once("long")]
    };
    let rounds: Vec<_> = (0..201).map(round).collect();
    let [empty, short, long] =
        [0, 1, 2].map(|log| 1e6 * median(rounds.iter().map(|round| round[log]).collect()));
    println!("append: {long:.0} µs to the long log");
    for (other, name) in [(empty, "an empty log"), (short, "a short log")] {
        println!("  {other:.0} µs to {name}: {:.2}x (at most 2)", long / other);
    }
}

/// Half of the bare checks come before and half after, so that a change of load bears on both sides.
fn verify(folder: &Path, count: usize, message_bytes: usize) -> f64 {
    let cores = thread::available_parallelism().unwrap().get();
    let before = bare_checks(count / 2, message_bytes, cores);
    let script = "$REFSEAL log verify long --trust key.pub --checkpoint checkpoint --strict";
    let Cost { wall, processor: cpu, megabytes } = measure::cost(folder, script);
    let after = bare_checks(count - count / 2, message_bytes, cores);

    let (bare_wall, bare_cpu) = (before.0 + after.0, before.1 + after.1);
    println!(
        "verify: {wall:.2} s, its signature checks alone {bare_wall:.2} s: {:.2}x (at most 1.3)",
        wall / bare_wall
    );
    println!("  in processor time {cpu:.2} s and {bare_cpu:.2} s: {:.2}x", cpu / bare_cpu);
    println!("  {:.2} of {cores} cores busy, against {:.2}", cpu / wall, bare_cpu / bare_wall);
    println!("  peak memory {megabytes:.0} MB (under 200)");
    wall
}

/// `log show` reads on after its first record, so it is stopped there.
fn read_one(folder: &Path, count: usize, verify_seconds: f64) {
    let script =
        format!("$REFSEAL log excerpt long {} --checkpoint checkpoint --output one", count / 2);
    let Cost { wall, .. } = measure::cost(folder, &script);
    println!("excerpt: {wall:.2} s: {:.3}x of verify (at most 0.1)", wall / verify_seconds);

    let mut show = Command::new(env!("CARGO_BIN_EXE_refseal"));
    show.args(["log", "show", "long"]).current_dir(folder).stdout(Stdio::piped());
    let mut show = show.spawn().unwrap();
    let seconds = timed(|| show.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap());
    show.kill().and_then(|()| show.wait()).unwrap();
    println!("show: its first record after {seconds:.2} s");
}

fn import(folder: &Path, count: usize) {
    let row = |number| {
        format!("{number}.csv,https://example.org/,https://example.org/{number}.csv,A-{number}\n")
    };
    let rows: String = (0..count).map(row).collect();
    fs::write(folder.join("table.csv"), format!("reference,base,target,exhibit\n{rows}")).unwrap();
    fs::write(folder.join("key"), PrivateKey::from_seed(SEED).to_openssh("")).unwrap();
    let Cost { wall, megabytes, .. } =
        measure::cost(folder, "$REFSEAL log import imported table.csv --key key");
    println!("import: {count} rows in {wall:.2} s, peak memory {megabytes:.0} MB (under 150)");
}

/// The wall and processor seconds of `count` strict checks on all cores, with the key parsed once.
fn bare_checks(count: usize, message_bytes: usize, cores: usize) -> (f64, f64) {
    let (key, mut random) = (SigningKey::from_bytes(&SEED), fastrand::Rng::with_seed(1));
    let messages =
        (0..10_000).map(|_| (0..message_bytes).map(|_| random.u8(..)).collect::<Vec<_>>());
    let signed: Vec<_> = messages.map(|message| (key.sign(&message), message)).collect();
    let public = key.verifying_key();
    let share = || {
        for (signature, message) in signed.iter().cycle().take(count / cores) {
            public.verify_strict(black_box(message), signature).unwrap();
        }
    };
    let start = processor_seconds();
    let wall = timed(|| thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(share)))));
    (wall, processor_seconds() - start)
}

/// `utime` and `stime` of proc_pid_stat(5), which count hundredths of a second.
fn processor_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}
