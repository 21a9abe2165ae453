//! Starts chromedriver so that neither it, its browser nor their files can outlive this process.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;
use url::Url;

use super::{Error, Result};

pub(super) struct Chromedriver {
    child: Child,
    log: PathBuf,
    // Fields drop in this order: the browser must be gone before its profile is removed.
    _group: Group,
    _scratch: TempDir,
}

impl Chromedriver {
    pub fn spawn(program: Option<&Path>) -> Result<Self> {
        let program = program.unwrap_or(Path::new("chromedriver"));
        Self::try_spawn(program).map_err(|error| {
            Error::Lost(format!(
                "cannot start {}: {error}; install it (on Debian, `apt install chromium-driver`), or name \
                 it with --chromedriver, or name a running server with --webdriver",
                program.display()
            ))
        })
    }

    fn try_spawn(program: &Path) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("taiti").tempdir()?;
        let log = scratch.path().join("log");
        let file = File::create(&log)?;
        let mut command = Command::new(program);
        // It listens on loopback alone unless told otherwise, and picks a free port itself.
        command.arg("--port=0").env("TMPDIR", scratch.path());
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file);
        let group = Group::around(&mut command, scratch.path())?;
        Ok(Self {
            child: command.spawn()?,
            log,
            _group: group,
            _scratch: scratch,
        })
    }

    /// Its address, once it has announced one.
    pub fn address(&mut self) -> Result<Option<Url>> {
        let ended = self.child.try_wait().ok().flatten();
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        if let Some(status) = ended {
            let last = log.lines().last().unwrap_or("it printed nothing");
            return Err(Error::Lost(format!(
                "chromedriver stopped as it started ({status}): {last}"
            )));
        }
        let port = log
            .split_once("successfully on port ")
            .and_then(|(_, rest)| rest.split_once('.'));
        Ok(port.and_then(|(port, _)| Url::parse(&format!("http://127.0.0.1:{port}/")).ok()))
    }
}

impl Drop for Chromedriver {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A process group whose leader kills it when a pipe from this process closes, and a sweeper that
/// then removes its folder. Unlike a signal handler, they also work when this process is killed.
struct Group(Vec<Child>);

impl Group {
    #[cfg(unix)]
    fn around(command: &mut Command, folder: &Path) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let shell = |script: &str| {
            let mut shell = Command::new("/bin/sh");
            shell
                .args(["-c", script])
                .process_group(0)
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            shell
        };
        let (leader_gone, leader_alive) = io::pipe()?;
        let leader = shell("read -r _; kill -s KILL 0")
            .stdin(Stdio::piped())
            .stdout(leader_alive)
            .spawn()?;
        // A browser that is still dying may write one more file.
        let sweep = r#"read -r _; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"#;
        let sweeper = shell(sweep).arg(folder).stdin(leader_gone).spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self(vec![leader, sweeper]))
    }

    #[cfg(not(unix))]
    fn around(_: &mut Command, _: &Path) -> io::Result<Self> {
        Ok(Self(Vec::new()))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        for shell in &mut self.0 {
            // Waiting closes the leader's pipe first.
            let _ = shell.wait();
        }
    }
}
