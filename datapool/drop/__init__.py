"""The drop: FTP and SFTP servers on which each supplier has a folder."""
