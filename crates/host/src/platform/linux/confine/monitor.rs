//! Answers the calls that a jail's processes are held at. It guards against accidents: a program
//! that means harm could change a call's arguments after they were read, and is then held by the
//! kernel's own rules alone.

use std::io::{ErrorKind, PipeReader};
use std::path::Path;
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use super::Shared;
use super::calls::{self, Address, Call, Effect, Operand};
use super::files::Files;
use super::network::Network;
use super::seccomp::{Answer, Notice, Notices};
use crate::platform::policy::Resource;
use crate::platform::system::table::are_kin;
use crate::platform::{Read, Refusal};

pub(super) struct Monitor {
    pub shared: Arc<Shared>,
    pub files: Arc<Files>,
    pub network: Network,
}

impl Monitor {
    /// Returns when the other end of `stop` is closed.
    pub fn serve(mut self, notices: &Notices, stop: &PipeReader) {
        loop {
            let mut sources =
                [PollFd::new(notices, PollFlags::IN), PollFd::new(stop, PollFlags::IN)];
            if poll(&mut sources, None).is_err() {
                continue;
            }
            let [waiting, stopped] = sources.map(|source| source.revents());
            if !stopped.is_empty() || waiting.contains(PollFlags::HUP) {
                return;
            }
            if let Some(notice) = notices.receive() {
                notices.answer(&notice, self.decide(&notice));
            }
        }
    }

    /// Without namespaces, the copy reaches its surroundings through links below its own folder.
    fn note(&self, mut read: Read) {
        if let Ok(below) = read.path.strip_prefix(&self.shared.places.base) {
            read.path = Path::new("/").join(below);
        }
        self.shared.policy.note_read(read);
    }

    fn decide(&mut self, notice: &Notice) -> Answer {
        let (pid, files) = (notice.pid, &self.files);
        match calls::decode(notice) {
            Ok(Call::Read(read)) => {
                self.note(read);
                Answer::Proceed
            }
            Ok(Call::Change(effect, operand)) => {
                if operand.is_read {
                    self.note(Read { path: operand.path.clone(), is_listed: false });
                }
                files.change(pid, effect, &operand)
            }
            Ok(Call::RemoveFolder(operand)) => files.remove_folder(pid, &operand),
            Ok(Call::Rename { from, to, flags }) => files.rename(pid, &from, &to, flags),
            Ok(Call::Link { from, to }) => files.link(pid, &from, &to),
            Ok(Call::Serve(_, Address::Path(path))) => {
                let operand = Operand { path, follows_link: false, is_read: false };
                let answer = files.change(pid, Effect::Create, &operand);
                self.network.note_own_socket(files, pid, &operand);
                // A path that is taken is an address in use.
                if answer == Answer::Fail(Errno::EXIST) { Answer::Proceed } else { answer }
            }
            Ok(Call::Serve(socket, address)) => {
                self.network.note_server(&socket, address);
                Answer::Proceed
            }
            Ok(Call::Send(socket, addresses)) => {
                let mut each = addresses.into_iter();
                let may = each.all(|address| self.network.may_send(files, pid, &socket, address));
                if may { Answer::Proceed } else { Answer::Fail(Errno::CONNREFUSED) }
            }
            Ok(Call::Signal(target)) if !are_kin(pid as i32, target) => {
                let what = "a signal to another process".into();
                let refusal = Refusal { what, may_fail_tests: true };
                self.shared.note(self.shared.is_mutated().then_some(refusal));
                Answer::Fail(Errno::PERM)
            }
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                let call = calls::beyond_landlock(notice).filter(|_| !self.network.is_private);
                match call {
                    Some(call) if !self.shared.may_use(Resource::Hidden(call)) => {
                        Answer::Fail(Errno::PERM)
                    }
                    _ => Answer::Proceed,
                }
            }
            // A bad pointer or descriptor is for the kernel to report.
            Ok(Call::Signal(_) | Call::Harmless) | Err(_) => Answer::Proceed,
        }
    }
}
