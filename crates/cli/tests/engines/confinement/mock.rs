//! Servers on this machine that only count who came.

use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::PathBuf;

pub struct Mock {
    tcp: TcpListener,
    udp: UdpSocket,
    unix: [UnixListener; 2],
    pub path: PathBuf,
}

impl Mock {
    /// Its abstract socket is named like the one at `path`.
    pub fn new(path: PathBuf) -> Self {
        let name = SocketAddr::from_abstract_name(abstract_name(&path)).unwrap();
        let unix = [UnixListener::bind(&path), UnixListener::bind_addr(&name)].map(Result::unwrap);
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o777)).unwrap();
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
        unix.iter().for_each(|listener| listener.set_nonblocking(true).unwrap());
        Self { tcp, udp, unix, path }
    }

    pub fn tcp_port(&self) -> u16 {
        self.tcp.local_addr().unwrap().port()
    }

    pub fn udp_port(&self) -> u16 {
        self.udp.local_addr().unwrap().port()
    }

    /// What each client since the last call has sent. They must all have gone.
    pub fn visits(&self) -> Vec<String> {
        let text = |stream: &mut dyn Read| std::io::read_to_string(stream).unwrap_or_default();
        let mut visits = Vec::new();
        visits.extend(self.tcp.incoming().map_while(Result::ok).map(|mut it| text(&mut it)));
        for listener in &self.unix {
            visits.extend(listener.incoming().map_while(Result::ok).map(|mut it| text(&mut it)));
        }
        while self.udp.recv(&mut [0; 64]).is_ok() {
            visits.push("a datagram".into());
        }
        visits
    }
}

/// Of the full length, since some versions of Node fill a shorter one up.
pub fn abstract_name(path: &std::path::Path) -> String {
    format!("{:.<107.107}", path.display().to_string())
}
