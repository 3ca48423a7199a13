//! `incisor serve`

mod methods;
mod session;
mod targets;
mod wire;

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use clap::ValueEnum;
use incisor_host::interrupt;
use incisor_model::{Error, Outcome, Result};

use super::mutate;
use crate::project::Project;
use crate::{confinement, help, output};
use methods::Methods;

/// How soon a wait notices a signal.
const TICK: Duration = Duration::from_millis(50);

const EXAMPLES: &str = "\
Examples:
  incisor serve stdio                      As Stryker's editor plug-in starts it
  incisor serve socket --port 7070         On a port of this machine's loopback
  incisor serve stdio -- --project unit    Hand arguments to the test runner";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How the editor talks to incisor
    #[arg(value_enum)]
    channel: Channel,

    /// With `socket`, the port to listen on; 0 takes a free one
    #[arg(long, required_if_eq("channel", "socket"))]
    port: Option<u16>,

    /// With `socket`, the loopback address to listen on
    #[arg(long, value_parser = loopback, default_value = "localhost")]
    address: IpAddr,

    /// How many mutants to try at once [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = mutate::jobs, help_heading = help::RUNNING)]
    jobs: Option<usize>,

    #[command(flatten)]
    confinement: confinement::Args,

    /// Arguments for the test runner
    #[arg(last = true)]
    runner_args: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Channel {
    Stdio,
    Socket,
}

/// The protocol has no authentication, and its clients can run the project's code.
fn loopback(text: &str) -> std::result::Result<IpAddr, &'static str> {
    let named = text.eq_ignore_ascii_case("localhost").then_some(Ipv4Addr::LOCALHOST.into());
    let address = named.or_else(|| text.trim_matches(['[', ']']).parse().ok());
    address.filter(IpAddr::is_loopback).ok_or("write localhost, or a loopback address such as ::1")
}

pub fn run(args: &Args, project: &Project) -> Result<Outcome> {
    args.confinement.enter();
    interrupt::install()?;
    let flags = mutate::Args::with(args.confinement.clone(), args.jobs, args.runner_args.clone());
    let methods = Methods { project, flags: &flags };
    match args.channel {
        Channel::Stdio => session::serve(methods, io::stdin(), io::stdout())?,
        Channel::Socket => listen(methods, args.address, args.port.unwrap_or(0))?,
    }
    Ok(Outcome::Pass)
}

/// Serves one client after the other.
fn listen(methods: Methods<'_>, address: IpAddr, port: u16) -> Result<()> {
    let failed = |error: io::Error| {
        let message = format!("cannot listen on port {port} of {address}: {error}");
        Error::input(message, "Name another port with --port.")
    };
    let listener = TcpListener::bind((address, port)).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    output::aside(&format!("Listening on {}", listener.local_addr().map_err(failed)?));
    while !interrupt::is_signalled() {
        match listener.accept().and_then(|(stream, _)| Ok((reader_of(&stream)?, stream))) {
            Ok((reader, stream)) => {
                if let Err(error) = session::serve(methods, reader, &stream) {
                    output::notice(&error.message);
                }
                // It may be closed already.
                let _ = stream.shutdown(Shutdown::Both);
            }
            Err(error) => {
                if error.kind() != ErrorKind::WouldBlock {
                    output::notice(&format!("cannot take a connection: {error}"));
                }
                std::thread::sleep(TICK);
            }
        }
    }
    Ok(())
}

fn reader_of(stream: &TcpStream) -> io::Result<TcpStream> {
    // Some systems hand the listener's mode on.
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.try_clone()
}

#[cfg(test)]
mod tests {
    use super::loopback;

    #[test]
    fn only_loopback_is_an_address() {
        assert!(["localhost", "127.0.0.1", "::1", "[::1]"].iter().all(|it| loopback(it).is_ok()));
        assert!(
            ["0.0.0.0", "::", "192.0.2.1", "example.test", ""]
                .iter()
                .all(|it| loopback(it).is_err())
        );
    }
}
