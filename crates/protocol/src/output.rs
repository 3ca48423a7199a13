//! Reads what a process has printed.

/// The first line that names an error, or else the last line.
pub fn telling_line(output: &str) -> String {
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
    let line =
        lines().find(|line| line.to_lowercase().contains("error")).or_else(|| lines().next_back());
    line.unwrap_or("no output").chars().take(300).collect()
}
