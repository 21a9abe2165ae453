//! Blocks on futures until they end, time runs out, or the process is told to stop.
//!
//! While a [`Waiter`] lives, Ctrl-C and SIGTERM only raise a flag, so that a session can be closed
//! and a report written. At any other time they end the process as usual.

use std::{
    io,
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};
use tokio::{runtime::Runtime, time};

use super::{Error, Result};

const POLL: Duration = Duration::from_millis(20);

static SIGNALS: LazyLock<Signals> = LazyLock::new(Signals::register);

pub(super) struct Waiter(Runtime);

impl Waiter {
    pub fn new() -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        SIGNALS.count_waiters(1);
        Ok(Self(runtime))
    }

    /// `None` when time ran out.
    pub fn wait<T>(&self, work: impl Future<Output = T>, limit: Duration) -> Result<Option<T>> {
        let interruption = async {
            while ensure_not_interrupted().is_ok() {
                time::sleep(POLL).await;
            }
        };
        self.0.block_on(async {
            tokio::select! {
                biased;
                () = interruption => Err(Error::Interrupted),
                result = time::timeout(limit, work) => Ok(result.ok()),
            }
        })
    }

    /// For cleaning up, which a signal must not cut short.
    pub fn finish(&self, work: impl Future, limit: Duration) {
        self.0
            .block_on(async { _ = time::timeout(limit, work).await });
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
