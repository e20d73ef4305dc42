import Foundation
import SeedbedBase

/// The system's nginx on a free port of loopback. It is killed when the last reference goes.
package final class Nginx: APIServer {
    package let port: Int
    private let child: Child

    /// `site` gives what goes into the `http` block, for a port.
    package init(in sandbox: Sandbox, site: (Int) throws -> String) throws {
        let finder =
            #"python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1], end="")'"#
        guard let port = Int(try sandbox.shell(finder).output) else { throw Failure("there is no free port") }
        let folders: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map { "\($0)_temp_path temp;" }
            .joined()
        try sandbox.write(
            "nginx.conf",
            "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; \(folders)\n\(site(port))\n}"
        )
        let child: Child = try sandbox.start([
            "sh", "-c", #"PATH=$PATH:/usr/sbin exec nginx -p "$PWD" -c nginx.conf -e stderr"#,
        ])
        try eventually("nginx to listen") { sandbox.exists("nginx.pid") || !child.isRunning }
        guard child.isRunning else { throw Failure("nginx did not start: \(child.errors)") }
        self.port = port
        self.child = child
    }

    package func request(
        _ method: String, _ target: String, headers: [String: String], body: String?
    ) throws -> RawClient.Answer {
        try RawClient(port: port, timeout: 60).request(method, target, headers: headers, body: body)
    }
}
