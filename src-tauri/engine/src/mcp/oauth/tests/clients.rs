//! The client that Taskwatch registers: how it proves itself, and when it is replaced.

use serde_json::json;

use super::issuer::*;
use super::{Scene, assert_fails};

impl Scene {
    async fn with_a_dead_refresh_token() -> Self {
        let mut scene = Self::signed_in().await;
        scene.issuer.misbehave(|it| it.is_refresh().then(|| refusal("invalid_grant")));
        assert_eq!(scene.refresh().await, None);
        scene.restart();
        scene
    }

    fn last_client(&self) -> String {
        self.issuer.last("/token").param("client_id").unwrap().to_owned()
    }
}

fn is_first_client_at(path: &str, request: &Request) -> bool {
    request.path == path && request.param("client_id") == Some("client-1")
}

#[tokio::test]
async fn a_purged_client_is_registered_anew_after_invalid_grant() {
    let scene = Scene::with_a_dead_refresh_token().await;
    scene.issuer.purge_clients();
    scene.sign_in().await.unwrap();
    assert_eq!(scene.last_client(), "client-2");
}

#[tokio::test]
async fn a_purged_client_that_had_no_refresh_token_is_registered_anew() {
    let scene = Scene::new().await;
    scene.issuer.patch("/token", json!({ "refresh_token": null }));
    scene.sign_in().await.unwrap();
    scene.issuer.misbehave(|request| {
        is_first_client_at("/authorize", request)
            .then(|| redirect(302, "/oops?error=invalid_client"))
    });
    scene.sign_in().await.unwrap();
    assert_eq!(scene.last_client(), "client-2");
}

#[tokio::test]
async fn a_client_that_is_still_known_is_kept_since_tasks_may_be_tied_to_it() {
    let scene = Scene::with_a_dead_refresh_token().await;
    scene.issuer.misbehave(|request| {
        (request.path == "/authorize").then(|| request.send_back(&[("error", "access_denied")]))
    });
    for _ in 0..3 {
        assert_fails(scene.sign_in().await, "access_denied");
    }
    scene.issuer.misbehave(|_| None);
    scene.sign_in().await.unwrap();
    assert_eq!(scene.last_client(), "client-1");
}

#[tokio::test]
async fn a_client_whose_browser_twice_did_not_come_back_is_replaced() {
    let scene = Scene::with_a_dead_refresh_token().await;
    scene.issuer.misbehave(|request| {
        is_first_client_at("/authorize", request).then(|| reply(200, "text/html", "Who is that?"))
    });
    for _ in 0..2 {
        assert_fails(scene.sign_in().await, "stayed at /authorize");
    }
    scene.sign_in().await.unwrap();
    assert_eq!(scene.last_client(), "client-2");
}

#[tokio::test]
async fn abandoned_sign_ins_do_not_count_against_a_client_that_has_refreshed_since() {
    let scene = Scene::signed_in().await;
    for _ in 0..2 {
        scene.authorizer.begin_sign_in(&scene.resource(), scene.settings.clone()).await.unwrap();
    }
    scene.refresh().await;
    scene.sign_in().await.unwrap();
    assert_eq!(scene.last_client(), "client-1");
}

#[tokio::test]
async fn a_client_that_is_refused_during_a_sign_in_is_replaced_at_the_next() {
    for (path, error) in [("/token", "invalid_client"), ("/authorize", "invalid_scope")] {
        let scene = Scene::signed_in().await;
        scene
            .authorizer
            .tokens()
            .challenged(Some(r#"Bearer error="insufficient_scope", scope="write""#));
        scene.issuer.misbehave(move |request| {
            is_first_client_at(path, request).then(|| match path {
                "/token" => refusal(error),
                _ => request.send_back(&[("error", error)]),
            })
        });
        assert_fails(scene.sign_in().await, error);
        scene.sign_in().await.unwrap();
        assert_eq!(scene.last_client(), "client-2");
    }
}

#[tokio::test]
async fn a_registration_needs_only_an_id() {
    let scene = Scene::new().await;
    scene.issuer.patch("/register", json!({ "redirect_uris": null, "client_secret": "" }));
    scene.sign_in().await.unwrap();
    assert_eq!(scene.last_client(), "client-1");
}

#[tokio::test]
async fn a_client_proves_itself_as_its_registration_says() {
    let all = ["client_secret_basic", "client_secret_post", "none"];
    for (method, supported, in_header, in_form) in [
        ("client_secret_post", &all[..], false, true),
        ("client_secret_basic", &all, true, false),
        ("none", &all, false, false),
        ("none", &all[..2], true, false),
    ] {
        let mut scene = Scene::new().await;
        scene.issuer.patch(METADATA, json!({ "token_endpoint_auth_methods_supported": supported }));
        let client = json!({ "client_secret": "secret", "token_endpoint_auth_method": method });
        scene.issuer.patch("/register", client);
        scene.sign_in().await.unwrap();
        scene.restart();
        assert_eq!(scene.refresh().await.unwrap(), "access-2");

        for request in scene.issuer.seen("/token") {
            let sent = (request.header("authorization"), request.param("client_secret"));
            assert_eq!((sent.0.is_some(), sent.1.is_some()), (in_header, in_form), "{method}");
        }
    }
}
