//! A real Appium server with its fake driver, which `.ci/appium` installs.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use super::{Folder, checks, path};

const SCREEN: &str = r#"<app width="400" height="800">
    <MockInputField id="note" x="0" y="100" width="400" height="50"/>
    <MockButton id="save" text="It's saved" x="0" y="200" width="400" height="50"/>
</app>"#;

const MODEL: &str = r#"
start: empty
states: { empty: , written: { screen: empty }, saved: { shows: "text=It's saved" } }
actions:
  - { from: empty, name: write, to: written, locator: id=note, text: "two \"lines\"\nof #{text}" }
  - { from: written, name: save, to: saved, locator: accessibility=save }
"#;

struct Appium {
    process: Child,
    url: String,
    folder: Folder,
}

impl Appium {
    fn start() -> Self {
        let home = path("target/appium");
        let program = Path::new(&home).join("node_modules/appium/index.js");
        assert!(program.exists(), "run .ci/appium first");
        let folder = Folder::new(&[("screen.xml", SCREEN), ("app.yml", MODEL)]);
        let app = folder.path("screen.xml");
        let capabilities =
            serde_json::json!({"platformName": "Fake", "automationName": "Fake", "app": app});
        fs::write(folder.path("phone.json"), capabilities.to_string()).unwrap();

        // Appium cannot pick a free port itself.
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let mut command = Command::new("node");
        command.arg(program).args([
            "--address",
            "127.0.0.1",
            "--port",
            &address.port().to_string(),
        ]);
        let process = command
            .env("APPIUM_HOME", &home)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut appium = Self {
            process,
            url: format!("http://{address}"),
            folder,
        };
        for _ in 0..1200 {
            assert!(
                appium.process.try_wait().unwrap().is_none(),
                "Appium stopped"
            );
            if TcpStream::connect(address).is_ok() {
                return appium;
            }
            thread::sleep(Duration::from_millis(100));
        }
        panic!("Appium did not start");
    }
}

impl Drop for Appium {
    fn drop(&mut self) {
        self.process
            .kill()
            .and_then(|()| self.process.wait())
            .unwrap();
    }
}

#[test]
#[ignore = "needs Node.js, .ci/appium, Cucumber and selenium-webdriver"]
fn a_suite_runs_on_appium_and_so_does_its_gherkin() {
    let appium = Appium::start();
    let (folder, url) = (&appium.folder, &appium.url);
    folder
        .mobile("generate app.yml -o suite.json")
        .expect(0, &[]);
    let report = folder.json(&format!(
        "run suite.json --capabilities phone.json --webdriver {url} --watch 0.1"
    ));
    // The fake driver rotates and drags, and has no Back and no `mobile:` commands.
    let passed = ["empty", "written", "saved"]
        .map(|it| [format!("rotate on {it}: "), format!("scroll on {it}: ")]);
    assert_eq!(checks(&report, "passed"), passed.concat(), "{report:#}");
    assert_eq!(checks(&report, "skipped").len(), 16, "{report:#}");

    folder
        .cucumber("--features rotate,scroll", "phone.json", url)
        .expect(0, &["1 scenario (1 passed)"]);
}
