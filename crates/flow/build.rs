//! `include_dir!` does not tell Cargo about a new file in the folder that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=libraries");
}
