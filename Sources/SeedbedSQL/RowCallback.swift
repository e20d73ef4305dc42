import CSeedbedSQLite
import SeedbedBase

/// An SQL function that passes an integer and a text to Swift, and is true once that wants no more or has thrown.
final class RowCallback {
    private final class Visit {
        let body: (Int, ByteView) throws -> Bool
        var failure: (any Error)?

        init(_ body: @escaping (Int, ByteView) throws -> Bool) { self.body = body }

        func stops(_ number: Int, _ text: ByteView) -> Bool {
            do { return try !body(number, text) } catch {
                failure = error
                return true
            }
        }
    }

    /// Unmanaged, since counting a reference for each row would take back half of what this saves.
    private var current: Unmanaged<Visit>?

    /// The connection must not outlive this.
    func register(as name: String, in connection: OpaquePointer?) -> Int32 {
        sqlite3_create_function(
            connection, name, 2, SQLITE_UTF8 | SQLITE_DIRECTONLY, Unmanaged.passUnretained(self).toOpaque(),
            { context, _, values in
                guard let values, let address = sqlite3_user_data(context) else { return }
                let number = Int(sqlite3_value_int64(values[0]))
                let text = ByteView(value: values[1])
                let visit = Unmanaged<RowCallback>.fromOpaque(address)._withUnsafeGuaranteedRef { $0.current }
                if visit?._withUnsafeGuaranteedRef({ $0.stops(number, text) }) != false {
                    sqlite3_result_int(context, 1)
                }
            }, nil, nil)
    }

    /// Runs a statement that calls the function. `body` may run other such statements.
    func visiting(with body: (Int, ByteView) throws -> Bool, _ run: () throws -> Bool) throws -> Bool {
        try withoutActuallyEscaping(body) { body in
            let visit = Visit(body)
            let outer = current
            current = .passUnretained(visit)
            defer { withExtendedLifetime(visit) { current = outer } }
            let result: Bool = try run()
            if let failure = visit.failure { throw failure }
            return result
        }
    }
}

extension ByteView {
    /// Empty for NULL.
    init(value: OpaquePointer?) {
        let start: UnsafeRawPointer? = sqlite3_value_blob(value)
        self.init(UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_value_bytes(value))))
    }
}
