// Spends its time in the standard library, on a thread of its own.
use std::collections::BTreeMap;

fn main() {
    let counted = std::thread::spawn(|| {
        let mut seen = BTreeMap::new();
        for i in 0..300_000u32 {
            *seen.entry(i.wrapping_mul(2654435761).to_string()).or_insert(0) += 1;
        }
        seen.len()
    });
    assert!(counted.join().unwrap() > 0);
}
