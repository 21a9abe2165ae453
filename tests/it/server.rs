//! A small web server on loopback, for the tests that drive a browser or stand in for a driver.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

/// Serves until it is dropped.
pub struct Server {
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub body: String,
}

/// Status, content type and body.
pub type Response = (u16, &'static str, Vec<u8>);

impl Server {
    /// Serves the files under `root`, as they are at each request.
    pub fn files(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self::new(move |request| {
            let path = root.join(request.path.trim_start_matches('/'));
            let path = if path.is_dir() {
                path.join("index.html")
            } else {
                path
            };
            let kind = match path.extension().and_then(|it| it.to_str()) {
                Some("css") => "text/css",
                Some("js") => "text/javascript",
                Some("png") => "image/png",
                Some("svg") => "image/svg+xml",
                _ => "text/html; charset=utf-8",
            };
            match fs::read(path) {
                Ok(body) if !request.path.contains("..") => Some((200, kind, body)),
                _ => Some((404, "text/plain", b"not found".to_vec())),
            }
        })
    }

    /// Where `answer` gives `None`, the connection is closed without a reply.
    pub fn new(answer: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            stopped: Arc::default(),
        };
        let (stopped, answer) = (server.stopped.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stopped.load(Ordering::SeqCst))
            {
                // Browsers open connections ahead of need, which must not hold up the others.
                let answer = answer.clone();
                thread::spawn(move || serve(&stream, &*answer));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{}", self.address, path.trim_start_matches('/'))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, answer: &impl Fn(&Request) -> Option<Response>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let mut words = head.first().into_iter().flat_map(|line| line.split(' '));
    let (Some(method), Some(target)) = (words.next(), words.next()) else {
        return Ok(());
    };
    let length = head.iter().find_map(|it| {
        it.to_lowercase()
            .strip_prefix("content-length: ")?
            .parse()
            .ok()
    });
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let path = target.split('?').next().unwrap_or_default().to_owned();
    let Some((status, kind, body)) = answer(&Request {
        method: method.to_owned(),
        path,
        body,
    }) else {
        return Ok(());
    };
    let head = format!(
        "HTTP/1.1 {status} \r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         Cache-Control: no-cache\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat())
}
