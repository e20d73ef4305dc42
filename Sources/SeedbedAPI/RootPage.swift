import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedHTTP
import SeedbedJSON

/// What `/` answers: the explorer for a browser, and a short index for any other client.
enum RootPage {
    static func response(to request: Request, basePath: String) -> Response {
        guard !request.asksForHTML else { return explorer }
        let index: JSON = [
            "name": "Seedbed", "collections": "\(basePath)/v1", "openapi": "\(basePath)/openapi.yaml",
            "health": "\(basePath)/healthz",
        ]
        return Response(200, json: index, headers: ["Cache-Control": "no-cache", "Vary": "Accept"])
    }

    /// `Explorer/index.html` with the files that it names put in place, each allowed by its hash.
    private static let explorer: Response = {
        var page: String = embeddedFiles["index.html"] ?? ""
        // Puts the files with this ending into the page, and gives their hashes for the content security policy.
        func inline(_ ending: String, as element: String, replacing reference: (String) -> String) -> String {
            embeddedFiles.filter { $0.key.hasSuffix(ending) }.sorted { $0.key < $1.key }.map { name, text in
                page = page.replacingOccurrences(of: reference(name), with: "<\(element)>\(text)</\(element)>")
                return "'sha256-\(Data(SHA256.of(ByteSlice(text.utf8))).base64EncodedString())'"
            }.joined(separator: " ")
        }
        let styles: String = inline(".css", as: "style") { #"<link rel="stylesheet" href="\#($0)">"# }
        let scripts: String = inline(".js", as: "script") { #"<script src="\#($0)"></script>"# }
        let policy: String = """
            default-src 'none'; script-src \(scripts); style-src \(styles); connect-src 'self'; base-uri 'none'; \
            form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'
            """
        let headers: Headers = [
            "Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-cache", "Vary": "Accept",
            "Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY",
            "Referrer-Policy": "no-referrer",
        ]
        return Response(200, headers: headers, body: .bytes(Bytes(page.utf8)))
    }()
}
