// usage: contended CASE. The same fights in Rust; run_pair() does what that of pair.h does.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;
use std::time::{Duration, Instant};

const OVERLAP_NS: u64 = 40_000_000;
const RECENT_NS: u64 = 600_000;
const SETTLING_NS: u64 = 1_000_000;
const MEETING_NS: u64 = 4_000_000;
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
            // Not an addition: rustc 1.63 would merge the two, and give the result no line.
            meter.writes.fetch_xor(1, Relaxed);
        }
    }
}

#[inline(never)]
fn count_globally(side: usize) {
    for _ in 0..ROUND {
        (if side == 0 { &METER.reads } else { &METER.writes }).fetch_add(1, Relaxed);
    }
}

extern "C" {
    fn sched_getaffinity(pid: i32, size: usize, cpus: *mut u64) -> i32;
    fn sched_setaffinity(pid: i32, size: usize, cpus: *const u64) -> i32;
}

fn take_cpu(side: usize) {
    let (mut allowed, mut one) = ([0u64; 16], [0u64; 16]);
    unsafe { sched_getaffinity(0, 128, allowed.as_mut_ptr()) };
    let cpu = (0..1024).filter(|cpu| allowed[cpu / 64] >> (cpu % 64) & 1 == 1).nth(side).unwrap();
    one[cpu / 64] = 1 << (cpu % 64);
    unsafe { sched_setaffinity(0, 128, one.as_ptr()) };
}

fn run_pair(step: impl Fn(usize) + Sync) {
    let origin = Instant::now();
    let now = || origin.elapsed().as_nanos() as u64;
    let work = |side: usize| {
        let (mut woken, mut last, mut together_since) = (0, 0, 0);
        take_cpu(side);
        while OVERLAP.0.load(Relaxed) < OVERLAP_NS {
            step(side);
            let end = now();
            SEEN[side].0.store(end, Relaxed);
            let other = SEEN[1 - side].0.load(Relaxed);
            if end > last.min(other) + RECENT_NS {
                together_since = end;
            } else if end - together_since > SETTLING_NS {
                OVERLAP.0.fetch_add((end - last) / 2, Relaxed);
            }
            last = end;
            if end > other.max(woken) + RECENT_NS {
                std::thread::sleep(Duration::from_nanos(MEETING_NS - end % MEETING_NS));
                woken = now();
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
