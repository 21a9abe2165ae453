//! Sends WebDriver's requests over HTTP, and reads the answers.

use std::{net::IpAddr, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use ureq::{
    Agent, Proxy,
    http::{Method, Request, StatusCode, header},
};
use url::{Position, Url};

use super::{Error, Result};

/// The largest answer that is read, in bytes. A screenshot takes a few million.
const LARGEST_ANSWER: u64 = 1 << 30;

/// The connection to one WebDriver server.
#[derive(Clone)]
pub(super) struct Transport {
    agent: Agent,
    /// The server's address, without a login or a final slash.
    base: String,
    authorization: Option<String>,
    /// How messages name the server. It never holds the address's password.
    pub name: String,
}

impl Transport {
    pub fn new(address: &Url, name: String) -> Self {
        // A proxy from the environment cannot reach our loopback, and must not see what tests type.
        let proxy = Proxy::try_from_env().filter(|_| !is_loopback(address));
        let agent = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(proxy)
            .build()
            .new_agent();
        let place = &address[Position::BeforeHost..Position::AfterPath];
        Self {
            agent,
            base: format!("{}://{}", address.scheme(), place.trim_end_matches('/')),
            authorization: authorization(address),
            name,
        }
    }

    /// Sends one request, and returns the `value` of its answer.
    pub fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
        limit: Duration,
    ) -> Result<Value> {
        let (status, answer) = self
            .exchange(method, path, body, limit)
            .map_err(|error| match error {
                ureq::Error::Timeout(_) => Error::too_slow(&self.name, limit),
                _ => Error::Lost(format!(
                    "{} does not answer: it has stopped, or was never started; start it and try again",
                    self.name
                )),
            })?;
        let value = serde_json::from_slice::<Value>(&answer)
            .ok()
            .and_then(|mut answer| answer.get_mut("value").map(Value::take));
        match value {
            Some(value) if status.is_success() => Ok(value),
            value => Err(Error::from_answer(status, value, &self.name)),
        }
    }

    fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
        limit: Duration,
    ) -> std::result::Result<(StatusCode, Vec<u8>), ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}/{path}", self.base))
            .header(header::ACCEPT, "application/json");
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let mut response = match body {
            Some(body) => {
                let request =
                    request.header(header::CONTENT_TYPE, "application/json;charset=UTF-8");
                self.run(request.body(body.to_string())?, limit)?
            }
            None => self.run(request.body(())?, limit)?,
        };
        let reader = response.body_mut().with_config().limit(LARGEST_ANSWER);
        let answer = reader.read_to_vec()?;
        Ok((response.status(), answer))
    }

    fn run(
        &self,
        request: Request<impl ureq::AsSendBody>,
        limit: Duration,
    ) -> std::result::Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let request = self.agent.configure_request(request);
        self.agent.run(request.timeout_global(Some(limit)).build())
    }
}

fn is_loopback(address: &Url) -> bool {
    let host = address.host_str().unwrap_or_default();
    let number = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || number.is_ok_and(|number| number.is_loopback())
}

/// The header for a login in the address, as in `http://user:key@grid:4444`.
fn authorization(address: &Url) -> Option<String> {
    let login = format!(
        "{}:{}",
        address.username(),
        address.password().unwrap_or_default()
    );
    let decoded = Vec::from_iter(percent_decode_str(&login));
    (login != ":").then(|| format!("Basic {}", BASE64_STANDARD.encode(decoded)))
}
