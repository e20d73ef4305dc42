// SHA256_Init and its kin need no provider, which keeps start-up and each short hash cheap.
#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/http.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

// Settings made through macros that Swift cannot import.
static inline void seedbed_configure_tls(SSL_CTX *context) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
    // Swift's buffers move between retries, and an idle connection should hold none of OpenSSL's.
    SSL_CTX_set_mode(
        context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
    // One system call for a record, where its header and its data would take two.
    SSL_CTX_set_read_ahead(context, 1);
}

// A connection that never blocks, and that trusts only a certificate for `host` from one of the system's authorities.
static inline BIO *seedbed_new_tls_client(const char *address, const char *host) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (context == NULL) return NULL;
    seedbed_configure_tls(context);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_default_verify_paths(context);
    BIO *stream = BIO_new_ssl_connect(context);
    SSL_CTX_free(context);
    SSL *session = NULL;
    if (stream != NULL && BIO_get_ssl(stream, &session) == 1 && SSL_set1_host(session, host) == 1
        && SSL_set_tlsext_host_name(session, host) == 1 && BIO_set_conn_hostname(stream, address) == 1
        && BIO_set_nbio(stream, 1) == 1) {
        return stream;
    }
    BIO_free_all(stream);
    return NULL;
}

static inline long seedbed_verify_result(BIO *stream) {
    SSL *session = NULL;
    return stream != NULL && BIO_get_ssl(stream, &session) == 1 ? SSL_get_verify_result(session) : X509_V_OK;
}
