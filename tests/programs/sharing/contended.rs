// usage: contended CASE. The same fights in Rust; run_pair() does what that of pair.h does.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;
use std::time::Instant;

const OVERLAP_NS: u64 = 50_000_000;
const RECENT_NS: u64 = 300_000;
const ROUND: u32 = 512;

#[repr(align(128))]
struct Meter {
    reads: AtomicU64,
    writes: AtomicU64,
}

#[repr(align(128))]
struct Padded(AtomicU64);

static METER: Meter = Meter { reads: AtomicU64::new(0), writes: AtomicU64::new(0) };
static SEEN: [Padded; 2] = [Padded(AtomicU64::new(0)), Padded(AtomicU64::new(0))];
static OVERLAP: Padded = Padded(AtomicU64::new(0));

#[inline(never)]
fn count(meter: &Arc<Meter>, side: usize) {
    for _ in 0..ROUND {
        if side == 0 {
            meter.reads.fetch_add(1, Relaxed);
        } else {
            meter.writes.fetch_add(1, Relaxed);
        }
    }
}

#[inline(never)]
fn count_globally(side: usize) {
    for _ in 0..ROUND {
        (if side == 0 { &METER.reads } else { &METER.writes }).fetch_add(1, Relaxed);
    }
}

fn run_pair(step: impl Fn(usize) + Sync) {
    let origin = Instant::now();
    let now = || origin.elapsed().as_nanos() as u64;
    let work = |side: usize| {
        while OVERLAP.0.load(Relaxed) < OVERLAP_NS {
            let start = now();
            step(side);
            let end = now();
            SEEN[side].0.store(end, Relaxed);
            let other = SEEN[1 - side].0.load(Relaxed);
            if end - start < 4 * RECENT_NS && end < other + RECENT_NS {
                OVERLAP.0.fetch_add((end - start) / 2, Relaxed);
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| work(1));
        work(0);
    });
}

fn main() {
    let meter = Arc::new(Meter { reads: AtomicU64::new(0), writes: AtomicU64::new(0) });

    match std::env::args().nth(1).as_deref() {
        Some("static") => run_pair(count_globally),
        Some("arc") => run_pair(|side| count(&meter, side)),
        _ => std::process::exit(2),
    }
}
