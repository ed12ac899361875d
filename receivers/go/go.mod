module postrider/verifier

go 1.19
