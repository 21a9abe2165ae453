//! The HTTP client under thirtyfour.

use std::{net::IpAddr, sync::Arc};

use bytes::Bytes;
use http::{Request, Response};
use reqwest::Url;
use thirtyfour::{
    error::WebDriverResult,
    session::http::{Body, HttpClient},
};

use super::{Error, Result};

#[derive(Clone)]
pub(super) struct Transport(reqwest::Client);

impl Transport {
    pub fn to(address: &Url) -> Result<Self> {
        let host = address
            .host_str()
            .unwrap_or_default()
            .trim_matches(['[', ']']);
        let local = host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let builder = reqwest::Client::builder();
        // A proxy from the environment cannot reach our loopback, and must not see what tests type.
        let builder = if local { builder.no_proxy() } else { builder };
        builder
            .build()
            .map(Self)
            .map_err(|error| Error::Lost(format!("cannot make an HTTP client: {error}")))
    }
}

#[async_trait::async_trait]
impl HttpClient for Transport {
    async fn send(&self, request: Request<Body<'_>>) -> WebDriverResult<Response<Bytes>> {
        let sets_timeouts = request.uri().path().ends_with("/timeouts");
        let response = self.0.send(request).await?;
        // thirtyfour sets a browser's time-outs in every new session, and abandons the session if
        // that fails. A native app has no pages or scripts, so Appium's drivers may refuse them.
        let is_excused = sets_timeouts && !response.status().is_success();
        Ok(if is_excused {
            Response::new(Bytes::from_static(br#"{"value": null}"#))
        } else {
            response
        })
    }

    async fn new(&self) -> Arc<dyn HttpClient> {
        Arc::new(self.clone())
    }
}
