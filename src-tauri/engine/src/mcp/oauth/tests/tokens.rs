//! The forms that a token endpoint's reply takes.

use serde_json::{Value, json};

use super::issuer::*;
use super::{Scene, assert_fails};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

#[tokio::test]
async fn a_lifetime_is_read_in_any_form_and_one_that_means_nothing_is_left_out() {
    let mut scene = Scene::new().await;
    for (given, read) in [
        (json!("3599"), json!(3599)),
        (json!(3599.7), json!(3599)),
        (json!(""), Value::Null),
        (json!(0), Value::Null),
        (json!(-1), Value::Null),
    ] {
        scene.issuer.patch("/token", json!({ "expires_in": given }));
        scene.sign_in().await.unwrap();
        scene.restart();
        assert_eq!(scene.saved_tokens()["expires_in"], read);
        assert_ne!(scene.token().await, scene.refresh().await, "{given}");
        assert_eq!(scene.saved_tokens()["expires_in"], read);
    }
}

#[tokio::test]
async fn tokens_are_read_however_the_reply_is_dressed() {
    for (status, kind, body) in [
        (200, FORM, "access_token=a%2Bb&expires_in=28800&scope=&token_type=bearer"),
        (200, "text/plain", r#"{"access_token":"a+b","token_type":"BEARER"}"#),
        (201, JSON, r#"{"access_token":"a+b","token_type":"Bearer","error":null}"#),
        (200, JSON, r#"{"access_token":"a+b","scope":["read","write"]}"#),
        (200, JSON, "\u{feff}{\"access_token\":\"a+b\",\"token_type\":null,\"scope\":null}"),
    ] {
        let scene = Scene::signed_in().await;
        scene.issuer.misbehave(move |it| (it.path == "/token").then(|| reply(status, kind, body)));
        assert_eq!(scene.refresh().await.unwrap(), "a+b", "{body}");
        scene.sign_in().await.unwrap();
    }
}

#[tokio::test]
async fn an_empty_refresh_token_does_not_replace_the_real_one() {
    let scene = Scene::signed_in().await;
    scene.issuer.patch("/token", json!({ "refresh_token": "" }));
    scene.refresh().await;
    assert_eq!(scene.saved_tokens()["refresh_token"], "refresh-1");
}

#[tokio::test]
async fn a_dead_refresh_token_is_dropped_in_whatever_words_it_is_refused() {
    for (status, kind, body) in [
        (200, JSON, r#"{"error":"bad_refresh_token"}"#),
        (200, FORM, "error=invalid_grant"),
        (400, JSON, r#"{"code":400,"error_code":"refresh_token_not_found","msg":"Not found"}"#),
    ] {
        let scene = Scene::signed_in().await;
        scene.issuer.misbehave(move |it| it.is_refresh().then(|| reply(status, kind, body)));
        assert_eq!(scene.refresh().await, None, "{body}");
    }
}

#[tokio::test]
async fn an_outage_costs_no_token_and_no_second_request() {
    let scene = Scene::signed_in().await;
    scene.issuer.misbehave(|it| it.is_refresh().then(|| reply(503, "text/html", "Back soon")));
    assert_eq!(scene.refresh().await.unwrap(), "access-1");
    assert_eq!(scene.saved_tokens()["refresh_token"], "refresh-1");
    assert_eq!(scene.issuer.seen("/token").len(), 2);
}

#[tokio::test]
async fn a_refused_code_is_reported_in_the_issuers_words_without_the_secret() {
    let mut scene = Scene::new().await;
    scene.settings.client_id = Some("own".into());
    scene.settings.client_secret = Some("hush-secret".into());
    for (status, body, said) in [
        (400, r#"{"error":"invalid_client","error_description":"Not hush-secret"}"#, "Not •••"),
        (200, r#"{"error":"bad_verification_code"}"#, "bad_verification_code"),
        (403, "<html>Blocked", "403"),
        (200, r#"{"token":"hush-token"}"#, "no access token"),
    ] {
        scene.issuer.misbehave(move |it| (it.path == "/token").then(|| reply(status, JSON, body)));
        assert!(!assert_fails(scene.sign_in().await, said).contains("hush"));
    }
}
