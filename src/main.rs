fn main() -> std::process::ExitCode {
    rgs::cli::main()
}
