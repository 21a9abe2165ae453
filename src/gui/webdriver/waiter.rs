//! Waits until work ends, time runs out, or the process is told to stop.
//!
//! While a [`Waiter`] lives, Ctrl-C and SIGTERM only raise a flag, so that a session can be closed
//! and a report written. At any other time they end the process as usual.

use std::{
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use super::{Error, Result};

/// How often a wait looks for a signal.
const POLL: Duration = Duration::from_millis(20);

static SIGNALS: LazyLock<Signals> = LazyLock::new(Signals::register);

pub(super) struct Waiter(());

impl Waiter {
    pub fn new() -> Self {
        SIGNALS.count_waiters(1);
        Self(())
    }

    /// Does `work` on a thread of its own, which a signal leaves behind. It must end by itself.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        ensure_not_interrupted()?;
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || drop(sender.send(work())))
            .map_err(|error| Error::Lost(format!("cannot start a thread: {error}")))?;
        loop {
            let received = receiver.recv_timeout(POLL);
            ensure_not_interrupted()?;
            match received {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Lost("a request to the driver broke off".into()));
                }
            }
        }
    }

    /// Asks `look` until it has an answer. `None` when time ran out.
    pub fn poll<T>(
        &self,
        limit: Duration,
        mut look: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let start = Instant::now();
        loop {
            ensure_not_interrupted()?;
            let (answer, left) = (look()?, limit.saturating_sub(start.elapsed()));
            if answer.is_some() || left.is_zero() {
                return Ok(answer);
            }
            thread::sleep(left.min(POLL));
        }
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        SIGNALS.count_waiters(-1);
    }
}

pub(super) fn ensure_not_interrupted() -> Result<()> {
    if SIGNALS.has_come.load(Ordering::SeqCst) {
        Err(Error::Interrupted)
    } else {
        Ok(())
    }
}

#[derive(Default)]
struct Signals {
    /// It is never lowered, so a signal that comes as one session closes stops the next.
    has_come: Arc<AtomicBool>,
    ends_process: Arc<AtomicBool>,
    waiters: Mutex<i32>,
}

impl Signals {
    fn register() -> Self {
        let signals = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, signals.ends_process.clone())
                .and_then(|_| flag::register(signal, signals.has_come.clone()))
                .expect("every system lets a process handle these two");
        }
        signals
    }

    fn count_waiters(&self, change: i32) {
        let mut waiters = self.waiters.lock().unwrap_or_else(PoisonError::into_inner);
        *waiters += change;
        self.ends_process.store(*waiters == 0, Ordering::SeqCst);
    }
}
