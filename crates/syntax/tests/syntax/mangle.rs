//! Seeded damage to sample files, for the fuzz tests.

use fastrand::Rng;

/// Each line break of these is a separator.
const SHARDS: &str = "(\n)\n[\n]\n{\n}\n<\n>\n\"\n'\n`\n${\n\\\n/\n#\n@\n,\n;\n:\n=\n-\n*\n.\n?.\n!\n|\n\r\n\t\n \n\0\n\
    é\n😀\n\u{2028}\n\u{feff}\n-1\n0\n1e999\n18446744073709551615\n4294967296\nnull\ntrue\n[]\n{}\n\"\"\n../\n\
    /*\n//\n await \n yield \n not \n lambda: \n => \n incisor: ignore";

/// `INCISOR_FUZZ_SCALE=100` makes a long run of what is otherwise a quick test.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("INCISOR_FUZZ_SCALE").map_or(1, |it| it.parse().unwrap())
}

pub fn mangled(sample: &str, seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let chars: Vec<char> = sample.chars().collect();
    let tokens = chars.chunk_by(|&a, &b| is_word(a) && is_word(b));
    let mut tokens: Vec<Vec<u8>> = tokens.map(|it| String::from_iter(it).into_bytes()).collect();
    let shards: Vec<&str> = SHARDS.split('\n').chain(["\n"]).collect();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
        let end = (at + rng.usize(1..12)).min(tokens.len());
        let shard = shards[rng.usize(..shards.len())].as_bytes();
        match rng.u8(..16) {
            0..=3 => tokens[at] = shard.to_vec(),
            4..=6 => tokens[at].extend(shard),
            7..=9 => tokens[at] = tokens[other].clone(),
            10 => tokens[at].clear(),
            11 => tokens[at..end].fill(Vec::new()),
            12 => tokens[other] = tokens[at..end].concat(),
            13 => tokens[at] = tokens[at].repeat(rng.usize(2..40)),
            14 => tokens[at].push(rng.u8(..)),
            _ => tokens.truncate(at + 1),
        }
    }
    tokens.concat()
}
