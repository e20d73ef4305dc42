import SeedbedBase
import SeedbedCrypto
import SeedbedSQL

/// The answer to a write that carried an idempotency key.
package struct IdempotentResponse: Sendable {
    package let status: Int
    package let headers: Bytes
    package let body: Bytes

    package init(status: Int, headers: Bytes, body: Bytes) {
        self.status = status
        self.headers = headers
        self.body = body
    }
}

extension Transaction {
    private static let answerLifetime = 24 * 3600
    /// Each answer counts as 4 KiB more than its body, which bounds their number too.
    private static let answerBytesForPerson = 64 << 20

    /// The answer first given under `key`, or else that of `perform`, which is kept with the write that it describes.
    /// `request` is whatever makes two requests the same. Each person's keys are their own.
    package func idempotently(
        key: ByteSlice, request: [ByteSlice], for person: Person?, _ perform: () throws -> IdempotentResponse
    ) throws -> IdempotentResponse {
        let owner: Int? = if let person { try owner(for: person) } else { 0 }
        guard let owner else { return try perform() }
        let (key, request) = (SHA256.of(key), SHA256.of(parts: request))
        try database.run("DELETE FROM seedbed_answers WHERE given < \(now.seconds - Self.answerLifetime)")
        let sql: SQL =
            "SELECT request, status, headers, body FROM seedbed_answers WHERE owner = \(owner) AND key = \(blob: key)"
        let earlier: IdempotentResponse? = try database.first(sql) { row in
            guard row.bytes(0) == request else {
                throw Refusal(
                    .keyReused, "This Idempotency-Key was used for a different request. Use a new key for each.")
            }
            return IdempotentResponse(status: row.integer(1), headers: row.bytes(2), body: row.bytes(3))
        }
        if let earlier { return earlier }
        let answer = try perform()
        let held: SQL = "SELECT CAST(sum(length(body) + 4096) AS BIGINT) FROM seedbed_answers WHERE owner = \(owner)"
        guard try owner == 0 || database.integer(held) + answer.body.count <= Self.answerBytesForPerson else {
            throw Refusal(
                .overQuota, "Too many answers are being kept for this person's Idempotency-Keys. Try again later.")
        }
        try database.run(
            """
            INSERT INTO seedbed_answers VALUES (\(owner), \(blob: key), \(blob: request), \(now.seconds),
            \(answer.status), \(blob: answer.headers), \(blob: answer.body))
            """)
        return answer
    }

    /// Forgets the operator's keys. People's keys go with their copies, which stay.
    package func forgetIdempotencyKeys() throws { try database.run("DELETE FROM seedbed_answers WHERE owner = 0") }
}
