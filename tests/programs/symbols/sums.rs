mod totals {
    #[inline(never)]
    pub fn squares(numbers: &[u64]) -> u64 {
        numbers.iter().fold(0, |sum, n| sum ^ n.wrapping_mul(*n)) // own line
    }
}

fn main() {
    let numbers: Vec<u64> = std::env::args().map(|word| word.len() as u64).collect();
    println!("{}", totals::squares(&numbers));
}
